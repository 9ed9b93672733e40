#include "src/runtime/sources/trace/trace.h"

#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/sites.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/sources/trace/chunks.h"
#include "src/runtime/sources/trace/trace_files.h"

/* Writing can be slow, but a hung file system must not hang the program. */
#define WRITING_PATIENCE_NS (10 * NS_PER_SECOND)

/* One chunk is made and stored at a time. */
static struct {
    struct lock lock;
    struct buffer rows;
} flushing;

static struct thread_trace *trace_of(const struct thread *thread)
{
    return source_thread_state(&trace_source, thread);
}

/* ---- Events */

/* A muted region's time goes to the nearest one around it that is collected. */
static void region_changed(struct thread *thread, uint64_t now)
{
    const struct region *region = thread->region;
    while (region && region->muted)
        region = region->parent;
    uint32_t number = region ? region->number : 0;
    if (number == trace_of(thread)->region || clock_stands())
        return;
    trace_of(thread)->region = number;
    trace_add(thread, (struct trace_event){TRACE_REGION, number, clock_wall_at(now), 0});
}

static void switch_flipped(struct thread *thread, bool is_paused)
{
    if (thread && thread->is_followed)
        region_changed(thread, clock_now());
}

/* `start` is 0 for a call that is not timed. */
static void call_ended(struct thread *thread, const struct site *site, uint64_t start,
                       uint64_t ticks)
{
    uint64_t end = start ? clock_wall_at(start + ticks) : clock_wall();
    /* Another thread may have resumed the rank, unknown to the trace. */
    if (UNLIKELY(trace_of(thread)->region != site->region->number))
        region_changed(thread, clock_now() - ticks);
    trace_add(thread, (struct trace_event){TRACE_CALL, site->number, end, ticks});
}

static void overlap_ended(struct thread *thread, const struct region *region, uint64_t ticks)
{
    trace_add(thread, (struct trace_event){TRACE_OVERLAP_LENGTH, 0, clock_to_ns(ticks), 0});
    trace_add(thread, (struct trace_event){TRACE_OVERLAP_END, region->number, clock_wall(), 0});
}

static void instant_marked(struct thread *thread, const struct region *region)
{
    trace_add(thread, (struct trace_event){TRACE_MARKER, region->number, clock_wall(), 0});
}

/* ---- Flushing */

static void store_events(const struct thread *thread, uint64_t end)
{
    struct thread_trace *trace = trace_of(thread);
    struct trace_event_row *rows =
        (void *)buffer_reserve(&flushing.rows, TRACE_RING_EVENTS * sizeof(struct trace_event_row));
    if (!rows)
        return;
    struct chunk_row chunk = {.process = process_identity(),
                              .thread = thread->number,
                              .sequence = trace->chunks++,
                              .start_ns = trace->time_at_flush,
                              .region = trace->region_at_flush};
    size_t count = chunk_convert(trace, end, rows);
    trace_files_store(&chunk, rows, count);
}

static void flush_ring(void *argument)
{
    const struct thread *thread = argument;
    struct thread_trace *trace = trace_of(thread);
    if (!lock_take_within(&flushing.lock, WRITING_PATIENCE_NS))
        return;
    uint64_t end = ACQUIRE(trace->written);
    /* If a flush has given up, the events of its lap are lost. */
    uint64_t lap_start = round_down(difference(end, 1), TRACE_RING_EVENTS);
    trace->flushed = LARGER(trace->flushed, lap_start);
    if (end > trace->flushed && !trace_files_stopped_at())
        store_events(thread, end);
    trace->flushed = end;
    lock_release(&flushing.lock);
}

/* On a thread of its own, so that the writing is in none of the program's samples. */
static void flush_apart(void *thread)
{
    descriptors_run_apart(flush_ring, thread);
}

void trace_flush(const struct thread *thread)
{
    if (PEEK(thread->is_followed))
        aside_run(flush_apart, (void *)thread);
}

static void flush_all(void)
{
    FOR_LIST (thread, threads)
        trace_flush(thread);
}

static void ring_stepped(void)
{
    flush_all();
    lock_take(&flushing.lock);
    trace_files_rotate();
    lock_release(&flushing.lock);
}

static void finish_record(struct record *record)
{
    struct process_row *process = record->process.rows;
    process->detail_stopped_ns = trace_files_stopped_at();
    if (!settings.trace || !lock_take_within(&flushing.lock, WRITING_PATIENCE_NS))
        return;
    trace_files_describe(process);
    lock_release(&flushing.lock);
}

/* ---- Life */

static void thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    if (settings.trace)
        POKE(thread->is_followed, true);
}

/* A timeline shows one process of each rank, and never a forked one. */
static void process_was_forked(void)
{
    settings.trace = false;
    trace_files_forget_in_child();
}

static bool start(void)
{
    if (settings.trace)
        process_set_flag(PROCESS_TRACED);
    return settings.trace;
}

struct source trace_source = {
    .name = "trace",
    .start = start,
    .thread_bytes = sizeof(struct thread_trace),
    .on.process_was_forked = process_was_forked,
    .on.switch_flipped = switch_flipped,
    .on.thread_starts = thread_starts,
    .on.call_ended = call_ended,
    .on.region_changed = region_changed,
    .on.overlap_ended = overlap_ended,
    .on.instant_marked = instant_marked,
    .on.flush = flush_all,
    .on.finish_record = finish_record,
    .on.ring_stepped = ring_stepped,
};
