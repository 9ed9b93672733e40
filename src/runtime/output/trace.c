#include "src/runtime/output/trace.h"

#include <errno.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/format/writer.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/output/output.h"
#include "src/runtime/output/place.h"
#include "src/runtime/output/ring.h"
#include "src/runtime/process.h"
#include "src/runtime/regions/regions.h"

static struct lock lock;
static struct writer writer = {.is_hurried = true};
static struct buffer rows, encoded;
static uint64_t file_number, file_sizes[RING_KEPT], stopped_at;

void trace_attach(struct thread *thread)
{
    if (settings.trace && !thread->trace)
        PUBLISH(thread->trace, arena_take(&thread->arena, sizeof *thread->trace));
}

void trace_forget_in_child(void)
{
    writer = (struct writer){.is_hurried = true};
    rows = encoded = (struct buffer){0};
    file_number = stopped_at = 0;
    memset(file_sizes, 0, sizeof file_sizes);
}

uint64_t trace_size(void)
{
    uint64_t size = 0;
    for (size_t i = 0; i < RING_KEPT; i++)
        size += PEEK(file_sizes[i]);
    return size;
}

uint64_t trace_stopped_at(void)
{
    return PEEK(stopped_at);
}

static void remove_file(uint64_t number)
{
    char path[PATH_MAX];
    if (file_sizes[number % RING_KEPT] && place_of_trace(number, path))
        unlink(path);
    POKE(file_sizes[number % RING_KEPT], 0);
}

static void start_next_file(void)
{
    if (++file_number >= RING_KEPT)
        remove_file(file_number - RING_KEPT);
}

/* The details that some sites' last calls had, as positions among the rows. */
struct recent_call {
    uint32_t site_and_one, first, count;
};

/* Drops the details before `call` if they repeat, and returns where the call then goes. */
static struct trace_event_row *drop_repeats(struct recent_call *recent,
                                            struct trace_event_row *details,
                                            struct trace_event_row *call)
{
    const struct trace_event_row *all = (struct trace_event_row *)rows.data;
    uint32_t count = (uint32_t)(call - details);
    if (count && recent->site_and_one == call->id + 1 && recent->count == count &&
        memcmp(all + recent->first, details, count * sizeof *call) == 0) {
        *details = (struct trace_event_row){TRACE_CALL_AGAIN, call->id, call->a, call->b};
        return details;
    }
    *recent = (struct recent_call){(uint32_t)call->id + 1, (uint32_t)(details - all), count};
    return call;
}

/* Times become gaps, which are small and compress well. Advances the trace's own account. */
static size_t convert(struct trace *trace, uint64_t end)
{
    struct recent_call recent[64] = {{0}};
    struct trace_event_row *row = (struct trace_event_row *)rows.data, *details = row;
    struct launch_time_anchor anchor = launch_time_anchor();
    uint64_t time = trace->time_at_flush;
    for (uint64_t at = trace->flushed; at < end; at++, row++) {
        struct trace_event event = trace->events[at % TRACE_RING_EVENTS];
        if (!trace_kind_has_time(event.kind)) {
            *row = (struct trace_event_row){event.kind, event.id, event.a, event.b};
            continue;
        }
        uint64_t ended = launch_time_of(anchor, event.a), length = clock_sum_to_ns(event.b);
        ended = LARGER(ended, time);
        length = SMALLER(length, ended - time);
        *row = (struct trace_event_row){event.kind, event.id, ended - time - length, length};
        time = ended;
        if (event.kind == TRACE_REGION)
            trace->region_at_flush = event.id;
        if (event.kind == TRACE_CALL)
            row = drop_repeats(&recent[event.id % COUNT_OF(recent)], details, row);
        details = row + 1;
    }
    trace->time_at_flush = time;
    return (size_t)(row - (struct trace_event_row *)rows.data);
}

static void encode(struct chunk_row *chunk, size_t count)
{
    struct record record = {0};
    record.chunk.rows = chunk;
    record.chunk.count = 1;
    record.trace.rows = (struct trace_event_row *)rows.data;
    record.trace.count = count;
    buffer_clear(&encoded);
    if (!file_sizes[file_number % RING_KEPT])
        writer_add_header(&encoded, FILE_TRACE);
    writer_add_record(&writer, &encoded, &record);
}

static uint64_t time_after(const struct chunk_row *chunk, size_t count)
{
    uint64_t time = chunk->start_ns;
    for (const struct trace_event_row *row = (void *)rows.data; count-- > 0; row++)
        time += trace_kind_has_time(row->kind) ? row->a + row->b : 0;
    return time;
}

/* At the limit a plain trace keeps its beginning, and a ring buffer its end. */
static void store(struct chunk_row *chunk, size_t count)
{
    uint64_t allowance = output_trace_allowance();
    if (settings.ring_buffer_s > 0 && file_sizes[file_number % RING_KEPT] > allowance / RING_STEPS)
        start_next_file();
    encode(chunk, count);
    for (uint64_t age = RING_KEPT - 1;
         settings.ring_buffer_s > 0 && age > 0 && trace_size() + encoded.size > allowance; age--)
        if (file_number >= age)
            remove_file(file_number - age);
    size_t fitting = count;
    while (fitting && trace_size() + encoded.size > allowance)
        encode(chunk, fitting /= 2);

    char path[PATH_MAX];
    uint64_t *size = &file_sizes[file_number % RING_KEPT];
    errno = ENOMEM;
    if (fitting && !place_of_trace(file_number, path))
        return;
    if (fitting && (encoded.failed || !file_append(path, *size, encoded.data, encoded.size))) {
        place_report_failure();
        fitting = 0;
    }
    POKE(*size, *size + (fitting ? encoded.size : 0));
    if (fitting < count && settings.ring_buffer_s <= 0)
        POKE(stopped_at, time_after(chunk, fitting) + 1);
}

static void flush(void *argument)
{
    const struct thread *thread = argument;
    struct trace *trace = ACQUIRE(thread->trace);
    if (!trace || !lock_take_within(&lock, 10 * NS_PER_SECOND))
        return;
    uint64_t end = ACQUIRE(trace->written);
    PUBLISH(trace->flushed, LARGER(trace->flushed, difference(end, TRACE_RING_EVENTS)));
    if (end > trace->flushed && !stopped_at &&
        buffer_reserve(&rows, TRACE_RING_EVENTS * sizeof(struct trace_event_row))) {
        struct chunk_row chunk = {process_identity(), thread->number, trace->chunks++,
                                  trace->time_at_flush, trace->region_at_flush};
        size_t count = convert(trace, end);
        PUBLISH(trace->flushed, end);
        store(&chunk, count);
    }
    PUBLISH(trace->flushed, end);
    lock_release(&lock);
}

static void flush_with_descriptor(void *thread)
{
    if (descriptors_have_room())
        flush(thread);
    else
        descriptors_run_apart(flush, thread);
}

void trace_flush(const struct thread *thread)
{
    if (ACQUIRE(thread->trace))
        aside_run(flush_with_descriptor, (void *)thread);
}

void trace_flush_all(void)
{
    FOR_LIST (thread, threads)
        trace_flush(thread);
}

void trace_rotate(void)
{
    trace_flush_all();
    lock_take(&lock);
    start_next_file();
    lock_release(&lock);
}
