/* --trace. A thread puts raw events in a ring of its own; the keeper at each checkpoint, or the
 * thread itself when the ring is full, encodes them and appends them to the trace file. */
#ifndef HPCPROF_RUNTIME_TRACE_H
#define HPCPROF_RUNTIME_TRACE_H

#include "src/format/record.h"
#include "src/runtime/base/sharing.h"

struct thread;

enum { TRACE_RING_EVENTS = 16384 };

/* The fields mean what they do in struct trace_event_row, except that `a` is a time in wall ticks
 * for the kinds that have one, at the end for a call, and a duration is in ticks. */
struct trace_event {
    uint32_t kind, id;
    uint64_t a, b;
};

struct trace {
    uint64_t written, flushed;
    uint64_t chunks, region_at_flush, time_at_flush;
    struct trace_event events[TRACE_RING_EVENTS];
};

void trace_attach(struct thread *thread);

/* A timeline shows one process of each rank, and never a forked one. */
void trace_stop_in_child(void);

/* Any thread may call these. */
RARELY_CALLED void trace_flush(const struct thread *thread);
void trace_flush_all(void);

/* Starts a new file and removes the one that has left the ring buffer's window. */
void trace_rotate(void);

/* Bytes on disk. */
uint64_t trace_size(void);

/* Says in the record, whose `ended` is set, what is on disk and when the limit stopped it. Once a
 * last record has been described, none of that is dropped. */
void trace_describe(struct process_row *row);

HOT_INLINE void trace_add(const struct thread *thread, struct trace *trace,
                          struct trace_event event)
{
    trace->events[trace->written % TRACE_RING_EVENTS] = event;
    PUBLISH(trace->written, trace->written + 1);
    if (UNLIKELY(trace->written - ACQUIRE(trace->flushed) >= TRACE_RING_EVENTS))
        trace_flush(thread);
}

#endif
