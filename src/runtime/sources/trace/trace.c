#include "src/runtime/sources/trace/trace.h"

#include "src/common/buffer.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/sites.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/sources/trace/chunks.h"
#include "src/runtime/sources/trace/trace_files.h"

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

static void store_chunk(const struct thread *thread, uint64_t end)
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
    /* The thread may use the ring again while the rows are being written. */
    PUBLISH(trace->flushed, end);
    trace_files_store(&chunk, rows, count);
}

/* A chunk's events lie in one piece, so it ends with the ring's lap at the latest. */
static void flush_one_chunk(const struct thread *thread, uint64_t written)
{
    struct thread_trace *trace = trace_of(thread);
    uint64_t lap_end = round_down(trace->flushed, TRACE_RING_EVENTS) + TRACE_RING_EVENTS;
    uint64_t end = SMALLER(written, lap_end);
    if (!trace_files_stopped_at())
        store_chunk(thread, end);
    PUBLISH(trace->flushed, end);
}

struct flush {
    const struct thread *thread;
    bool is_whole; /* otherwise one chunk will do, to make room */
};

static void flush_ring(void *argument)
{
    const struct flush *flush = argument;
    struct thread_trace *trace = trace_of(flush->thread);
    if (!lock_take_within(&flushing.lock, WRITING_PATIENCE_NS))
        return;
    uint64_t written = ACQUIRE(trace->written);
    /* If an earlier flush gave up, the oldest events have been overwritten. */
    PUBLISH(trace->flushed, LARGER(trace->flushed, difference(written, TRACE_RING_EVENTS)));
    while (trace->flushed < written) {
        flush_one_chunk(flush->thread, written);
        if (!flush->is_whole)
            break;
    }
    lock_release(&flushing.lock);
}

/* On a thread of its own, so that the writing is in none of the program's samples. */
static void flush_apart(void *flush)
{
    descriptors_run_apart(flush_ring, flush);
}

void trace_make_room(const struct thread *thread)
{
    aside_run(flush_apart, &(struct flush){.thread = thread});
}

static void flush_all(void)
{
    FOR_LIST (thread, threads)
        if (ACQUIRE(trace_of(thread)->events))
            aside_run(flush_apart, &(struct flush){.thread = thread, .is_whole = true});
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

/* The ring is large, so a thread that cannot have one still gets its profile. */
static void thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    struct thread_trace *trace = trace_of(thread);
    if (settings.trace && !trace->events)
        PUBLISH(trace->events, (struct trace_event *)arena_take(
                                   &thread->arena, TRACE_RING_EVENTS * sizeof *trace->events));
    if (trace->events)
        thread->is_followed = true;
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
