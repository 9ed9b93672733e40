#include "src/runtime/sources/trace/trace_files.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/common/text.h"
#include "src/format/run_folder.h"
#include "src/format/writer.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/allowance.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/storage/ring_steps.h"
#include "src/runtime/sources/trace/chunks.h"

/* A step without events leaves no file, and takes no number. */
struct trace_file {
    uint64_t size; /* 0 if there is none */
    uint64_t number, first_piece;
};

static struct {
    struct trace_file files[RING_KEPT]; /* by step, going round */
    uint64_t step, files_begun, pieces, stopped_at;
    bool is_final;
    struct writer writer;
    struct buffer encoded;
    char paths[RING_KEPT][PATH_MAX]; /* apart from `files`, so that a fork touches few pages */
} disk;

static size_t place_of_step(uint64_t step)
{
    return step % RING_KEPT;
}

static struct trace_file *current_file(void)
{
    return &disk.files[place_of_step(disk.step)];
}

static char *current_path(void)
{
    return disk.paths[place_of_step(disk.step)];
}

static uint64_t total_size(void)
{
    uint64_t size = 0;
    for (size_t place = 0; place < RING_KEPT; place++)
        size += disk.files[place].size;
    return size;
}

static void set_size(struct trace_file *file, uint64_t size)
{
    file->size = size;
    allowance_note_streamed(total_size());
}

static bool is_ring(void)
{
    return settings.ring_buffer_s > 0;
}

static bool may_drop(void)
{
    return is_ring() && !disk.is_final;
}

static void remove_file_of(uint64_t step)
{
    size_t place = place_of_step(step);
    if (disk.files[place].size)
        unlink(disk.paths[place]);
    set_size(&disk.files[place], 0);
}

/* The new file takes the place of the oldest. */
void trace_files_rotate(void)
{
    if (may_drop())
        remove_file_of(++disk.step);
}

static void encode(struct chunk_row *chunk, struct trace_event_row *rows, size_t count)
{
    struct record record = {.chunk = {chunk, 1}, .trace = {rows, count}};
    buffer_clear(&disk.encoded);
    if (!current_file()->size)
        writer_add_header(&disk.encoded, FILE_TRACE);
    disk.writer.is_hurried = true;
    writer_add_record(&disk.writer, &disk.encoded, &record);
}

static bool encoded_fits(uint64_t allowance)
{
    return total_size() + disk.encoded.size <= allowance;
}

static void drop_oldest_until_it_fits(uint64_t allowance)
{
    for (uint64_t age = SMALLER(RING_KEPT - 1, disk.step); age > 0 && !encoded_fits(allowance);
         age--)
        remove_file_of(disk.step - age);
}

static bool append_encoded(const struct chunk_row *chunk)
{
    struct trace_file *file = current_file();
    errno = ENOMEM;
    if (disk.encoded.failed ||
        !file_append(current_path(), file->size, disk.encoded.data, disk.encoded.size))
        return false;
    if (!file->size) {
        file->number = disk.files_begun++;
        file->first_piece = chunk->piece;
    }
    set_size(file, file->size + disk.encoded.size);
    disk.pieces++;
    return true;
}

void trace_files_store(struct chunk_row *chunk, struct trace_event_row *rows, size_t count)
{
    uint64_t allowance = allowance_for_streaming(), size_before = total_size();
    bool step_is_full = current_file()->size > allowance / RING_STEPS;
    if (step_is_full)
        trace_files_rotate();
    chunk->piece = disk.pieces + 1;
    chunk->file = current_file()->size ? current_file()->number : disk.files_begun;
    encode(chunk, rows, count);
    if (may_drop())
        drop_oldest_until_it_fits(allowance);
    size_t fitting = count;
    while (fitting && !encoded_fits(allowance)) {
        fitting /= 2;
        encode(chunk, rows, fitting);
    }

    if (is_ring() && (total_size() < size_before || fitting < count))
        NOTE_ONCE("To fit --data-limit, the trace may cover less than the ring buffer's window.");
    bool needs_file = fitting && !current_file()->size;
    if (needs_file && !place_of_stream(RUN_TRACE_SUFFIX, chunk->file, current_path()))
        return;
    if (fitting && !append_encoded(chunk)) {
        place_report_failure();
        fitting = 0;
    }
    if (fitting < count && !is_ring())
        POKE(disk.stopped_at, chunk_time_after(chunk, rows, fitting) + 1);
}

uint64_t trace_files_stopped_at(void)
{
    return PEEK(disk.stopped_at);
}

/* Readers look for the trace beside the record, which moves when a process turns out to be the
 * rank. */
static void follow_record(size_t place)
{
    static char path[PATH_MAX];
    if (place_of_stream(RUN_TRACE_SUFFIX, disk.files[place].number, path) &&
        strcmp(path, disk.paths[place]) != 0 && rename(disk.paths[place], path) == 0)
        text_copy(disk.paths[place], PATH_MAX, path);
}

void trace_files_describe(struct process_row *row)
{
    disk.is_final = row->ended != ENDED_NOT_YET;
    row->trace_may_drop = may_drop();
    row->trace_first_piece = disk.pieces + 1;
    row->trace_last_piece = disk.pieces;
    row->trace_first_file = disk.files_begun;
    row->trace_last_file = difference(disk.files_begun, 1);
    for (size_t place = 0; place < RING_KEPT; place++) {
        const struct trace_file *file = &disk.files[place];
        if (!file->size)
            continue;
        follow_record(place);
        row->trace_first_piece = SMALLER(row->trace_first_piece, file->first_piece);
        row->trace_first_file = SMALLER(row->trace_first_file, file->number);
    }
}

void trace_files_forget_in_child(void)
{
    memset(disk.files, 0, sizeof disk.files);
    disk.stopped_at = 0;
}
