#include "src/runtime/sources/trace/trace.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/common/text.h"
#include "src/format/writer.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/assembly/output/ring.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/storage/place.h"

static struct lock lock;
static struct writer writer = {.is_hurried = true};
static struct buffer rows, encoded;

/* What this process has on disk. A ring buffer fills one file in each of its steps; a step without
 * events leaves none, and takes no number. */
static struct {
    struct trace_file {
        uint64_t size, number, first_piece; /* a size of 0 marks a free place */
    } files[RING_KEPT];
    uint64_t step, files_begun, pieces, stopped_at;
    bool is_final;
    char paths[RING_KEPT][PATH_MAX];
} disk;

void trace_attach(struct thread *thread)
{
    if (settings.trace && !thread->trace)
        PUBLISH(thread->trace, arena_take(&thread->arena, sizeof *thread->trace));
}

void trace_stop_in_child(void)
{
    settings.trace = false;
    memset(disk.files, 0, sizeof disk.files);
    disk.stopped_at = 0;
}

uint64_t trace_size(void)
{
    uint64_t size = 0;
    for (size_t i = 0; i < RING_KEPT; i++)
        size += PEEK(disk.files[i].size);
    return size;
}

static struct trace_file *current_file(void)
{
    return &disk.files[disk.step % RING_KEPT];
}

static bool may_drop(void)
{
    return settings.ring_buffer_s > 0 && !disk.is_final;
}

static void remove_file_of(uint64_t step)
{
    if (disk.files[step % RING_KEPT].size)
        unlink(disk.paths[step % RING_KEPT]);
    POKE(disk.files[step % RING_KEPT].size, 0);
}

/* It takes the place of the oldest. */
static void start_next_file(void)
{
    remove_file_of(++disk.step);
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
    if (!current_file()->size)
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

static bool append(const struct chunk_row *chunk)
{
    struct trace_file *file = current_file();
    errno = ENOMEM;
    if (encoded.failed ||
        !file_append(disk.paths[disk.step % RING_KEPT], file->size, encoded.data, encoded.size))
        return false;
    if (!file->size) {
        file->number = disk.files_begun++;
        file->first_piece = chunk->piece;
    }
    POKE(file->size, file->size + encoded.size);
    disk.pieces++;
    return true;
}

/* At the limit a plain trace keeps its beginning, and a ring buffer its end. */
static void store(struct chunk_row *chunk, size_t count)
{
    uint64_t allowance = output_trace_allowance();
    uint64_t size_before = trace_size();
    if (may_drop() && current_file()->size > allowance / RING_STEPS)
        start_next_file();
    chunk->piece = disk.pieces + 1;
    chunk->file = current_file()->size ? current_file()->number : disk.files_begun;
    encode(chunk, count);
    for (uint64_t age = RING_KEPT - 1;
         may_drop() && age > 0 && trace_size() + encoded.size > allowance; age--)
        if (disk.step >= age)
            remove_file_of(disk.step - age);
    size_t fitting = count;
    while (fitting && trace_size() + encoded.size > allowance)
        encode(chunk, fitting /= 2);

    if (settings.ring_buffer_s > 0 && (trace_size() < size_before || fitting < count))
        NOTE_ONCE("To fit --data-limit, the trace may cover less than the ring buffer's window.");
    if (fitting && !current_file()->size &&
        !place_of_trace(chunk->file, disk.paths[disk.step % RING_KEPT]))
        return;
    if (fitting && !append(chunk)) {
        place_report_failure();
        fitting = 0;
    }
    if (fitting < count && settings.ring_buffer_s <= 0)
        POKE(disk.stopped_at, time_after(chunk, fitting) + 1);
}

static void flush(void *argument)
{
    const struct thread *thread = argument;
    struct trace *trace = ACQUIRE(thread->trace);
    if (!trace || !lock_take_within(&lock, 10 * NS_PER_SECOND))
        return;
    uint64_t end = ACQUIRE(trace->written);
    PUBLISH(trace->flushed, LARGER(trace->flushed, difference(end, TRACE_RING_EVENTS)));
    if (end > trace->flushed && !disk.stopped_at &&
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

/* On a thread of its own, so that the writing is in none of the program's samples. */
static void flush_apart(void *thread)
{
    descriptors_run_apart(flush, thread);
}

void trace_flush(const struct thread *thread)
{
    if (ACQUIRE(thread->trace))
        aside_run(flush_apart, (void *)thread);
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
    if (may_drop())
        start_next_file();
    lock_release(&lock);
}

/* Readers look for the trace beside the record, which moves when a process turns out to be the
 * rank. */
static void follow_record(size_t place)
{
    static char path[PATH_MAX];
    if (place_of_trace(disk.files[place].number, path) && strcmp(path, disk.paths[place]) != 0 &&
        rename(disk.paths[place], path) == 0)
        text_copy(disk.paths[place], PATH_MAX, path);
}

void trace_describe(struct process_row *row)
{
    row->detail_stopped_ns = PEEK(disk.stopped_at);
    if (!settings.trace || !lock_take_within(&lock, 10 * NS_PER_SECOND))
        return;
    disk.is_final = row->ended != ENDED_NOT_YET;
    row->trace_may_drop = may_drop();
    row->trace_first_piece = disk.pieces + 1;
    row->trace_last_piece = disk.pieces;
    row->trace_first_file = disk.files_begun;
    row->trace_last_file = difference(disk.files_begun, 1);
    for (size_t place = 0; place < RING_KEPT; place++) {
        if (!disk.files[place].size)
            continue;
        follow_record(place);
        row->trace_first_piece = SMALLER(row->trace_first_piece, disk.files[place].first_piece);
        row->trace_first_file = SMALLER(row->trace_first_file, disk.files[place].number);
    }
    lock_release(&lock);
}
