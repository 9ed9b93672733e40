#include "reports/merge/merged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/load/liveness.h"
#include "reports/load/pieces.h"
#include "reports/team/team.h"
#include "src/format/writer.h"

enum { NO_PLACE = 0 };

static void put_at(const struct merged_file *file, uint64_t offset, const char *bytes, size_t size)
{
    for (ssize_t put; size > 0; bytes += put, size -= (size_t)put, offset += (uint64_t)put)
        if ((put = pwrite(file->descriptor, bytes, size, (off_t)offset)) <= 0)
            fail(STATUS_UNREADABLE, "cannot write %s: %s", file->path, strerror(errno));
}

static void put_buffer(const struct merged_file *file, uint64_t offset, struct buffer *buffer)
{
    if (buffer->failed)
        fail(STATUS_UNREADABLE, "the merged file's symbols do not fit in memory");
    put_at(file, offset, buffer->data, buffer->size);
    buffer_free(buffer);
}

/* A rank that is still running may replace its file by one of another size at any moment. */
static bool may_change(const struct entry *entry)
{
    return entry->kind == ENTRY_PROCESS && entry->ended == ENDED_NOT_YET && !entry->in_merged_file;
}

/* No view reads a trace's events, so damage among them would be copied unseen. */
static const char *check_piece(const struct source *source)
{
    struct record events;
    return reader_decode(source->reader, source->encoded, source->encoded_size,
                         SECTIONS(.trace = true), &events);
}

static void copy_record(void *context, struct entry *entry, const struct source *source,
                        struct profile *profile)
{
    struct merged_file *file = context;
    if (profile)
        profile_resolve_all(profile);
    if (entry->copy_at == NO_PLACE)
        return;
    const char *problem = NULL;
    if (source->encoded_size != entry->size)
        problem = "changed while it was being read";
    else if (entry->kind == ENTRY_CHUNK)
        problem = check_piece(source);
    if (problem)
        run_note_damage(file->run, entry, problem);
    else
        put_at(file, entry->copy_at, source->encoded, source->encoded_size);
}

void merged_file_begin(struct merged_file *file, const char *path, struct analysis *analysis)
{
    struct run *run = analysis->run;
    *file = (struct merged_file){.path = path,
                                 .run = run,
                                 .stream = team.member == 0 ? output_file_open(path) : NULL,
                                 .end = FILE_HEADER_BYTES};
    file->job_had_ended = run_has_ended(run);
    if (file->stream && !*output_file_draft())
        fail(STATUS_USAGE, "-o takes the name of a regular file, which %s is not", path);
    struct parcel draft = {0};
    parcel_put_text(&draft, output_file_draft());
    team_broadcast(&draft, 0);
    file->descriptor =
        file->stream ? fileno(file->stream) : open(parcel_take_text(&draft), O_WRONLY | O_CLOEXEC);
    if (file->descriptor < 0)
        fail(STATUS_UNREADABLE, "cannot write %s: %s; all hosts of the merge must see it", path,
             strerror(errno));
    free(draft.bytes.rows);

    for (size_t item = 0; item < run_items(run); item++) {
        struct entry *entry = run_item(run, item);
        entry->copy_at = may_change(entry) ? NO_PLACE : file->end;
        file->end += may_change(entry) ? 0 : entry->size;
    }
    analysis->visit = copy_record;
    analysis->context = file;
}

static void append_record(struct merged_file *file, const struct source *source)
{
    put_at(file, file->end, source->encoded, source->encoded_size);
    file->end += source->encoded_size;
}

/* A running rank's record is copied last, and must not name more trace than the file has. Returns
 * how many pieces that took. */
static uint64_t append_newer_pieces(struct merged_file *file, const struct entry *process,
                                    const struct process_row *now)
{
    uint64_t appended = 0;
    entries newer = {0};
    struct source source = {0};
    pieces_find_newer(file->run, process, now, &newer);
    FOR_ROWS (piece, newer) {
        piece->may_vanish = process->trace.may_drop;
        if (run_read(file->run, piece, &source, SECTIONS(.trace = true))) {
            append_record(file, &source);
            appended++;
        }
    }
    source_close(&source);
    free(newer.rows);
    return appended;
}

/* Returns how many records the file has. */
static uint64_t settle_records(struct merged_file *file)
{
    uint64_t records = 0;
    struct source source = {0};
    struct profile profile = {0};
    for (size_t item = 0; item < run_items(file->run); item++) {
        struct entry *entry = run_item(file->run, item);
        if (entry->copy_at == NO_PLACE && run_read(file->run, entry, &source, all_sections())) {
            profile_load(&profile, &source.record, &(struct query){0});
            profile_resolve_all(&profile);
            append_record(file, &source);
            if (entry->flags & PROCESS_TRACED)
                records += append_newer_pieces(file, entry, source.record.process.rows);
        } else if (entry->copy_at != NO_PLACE && entry->problem) {
            struct buffer gap = {0};
            writer_add_gap(&gap, entry->size);
            put_buffer(file, entry->copy_at, &gap);
        }
        if (!entry->problem)
            records++;
    }
    profile_free(&profile);
    source_close(&source);
    return records;
}

void merged_file_commit(struct merged_file *file)
{
    struct record trailer = {0};
    file->records = settle_records(file);
    struct merge_row facts = {.records = file->records,
                              .damaged_files = file->run->damaged_files,
                              .job_had_ended = file->job_had_ended};
    ARRAY_OF(struct note_row) notes = {0};
    FOR_ROWS (note, file->run->notes.list)
        ARRAY_PUSH(notes, (struct note_row){*note});
    trailer.merge.rows = &facts;
    trailer.merge.count = 1;
    trailer.notes.rows = notes.rows;
    trailer.notes.count = notes.count;
    symbols_export(&trailer);

    struct buffer buffer = {0};
    struct writer writer = {0};
    writer_add_record(&writer, &buffer, &trailer);
    put_buffer(file, file->end, &buffer);
    writer_add_header(&buffer, FILE_MERGED);
    put_buffer(file, 0, &buffer);
    output_file_commit(file->stream);
    writer_free(&writer);
    free(trailer.modules.rows);
    free(trailer.symbols.rows);
    free(notes.rows);
}
