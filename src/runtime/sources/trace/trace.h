/* --trace. A thread puts raw events in a ring of its own. The keeper at each checkpoint, or the
 * thread itself when the ring is full, turns them into a chunk of rows (chunks.h) and appends that
 * to a trace file (trace_files.h). Calls and regions come through the source's hooks; MPI's
 * wrappers add the messages. */
#ifndef HPCPROF_RUNTIME_TRACE_H
#define HPCPROF_RUNTIME_TRACE_H

#include "src/runtime/core/thread.h"

enum { TRACE_RING_EVENTS = 16384 };

/* The fields mean what they do in struct trace_event_row, except that `a` is a time in wall ticks
 * for the kinds that have one, at the end for a call, and a duration is in ticks. */
struct trace_event {
    uint32_t kind, id;
    uint64_t a, b;
};

struct thread_trace {
    struct trace_event *events; /* the ring; NULL if the thread is not traced */
    uint64_t written, flushed;  /* events, ever */
    uint32_t region;            /* the number of the one that the last event has left open */
    uint64_t chunks, region_at_flush, time_at_flush; /* these belong to whoever is flushing */
};

extern struct source trace_source __attribute__((visibility("hidden")));

RARELY_CALLED void trace_make_room(const struct thread *thread);

/* The first test is all that an untraced call pays. */
HOT_INLINE bool trace_is_on(const struct thread *thread)
{
    return UNLIKELY(thread->is_followed) && LIKELY(source_takes_part(&trace_source));
}

/* For the calling thread, if the trace is on. */
HOT_INLINE void trace_add(const struct thread *thread, struct trace_event event)
{
    struct thread_trace *trace = source_thread_state(&trace_source, thread);
    uint64_t written = trace->written;
    if (UNLIKELY(!trace->events))
        return;
    trace->events[written % TRACE_RING_EVENTS] = event;
    PUBLISH(trace->written, written + 1);
    if (UNLIKELY(written + 1 - ACQUIRE(trace->flushed) >= TRACE_RING_EVENTS))
        trace_make_room(thread);
}

#endif
