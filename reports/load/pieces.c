#include "reports/load/pieces.h"

#include <inttypes.h>
#include <unistd.h>

#include "reports/base/map.h"
#include "reports/load/liveness.h"
#include "src/format/run_folder.h"

/* More than a ring buffer has; it bounds the work that a wrong record can cause. */
enum { FILES_MAX = 64 };

typedef ARRAY_OF(struct entry *) pieces;

static int by_number(const void *a, const void *b)
{
    return COMPARE((*(struct entry *const *)a)->piece, (*(struct entry *const *)b)->piece);
}

/* In the order in which they were written. */
static void gather(const struct run *run, const struct entry *process, pieces *own)
{
    own->count = 0;
    for (struct entry *piece = run_find_extra(run, ENTRY_CHUNK, process->identity);
         piece && piece < run->extras.rows + run->extras.count && piece->kind == ENTRY_CHUNK &&
         piece->identity == process->identity;
         piece++)
        ARRAY_PUSH(*own, piece);
    ARRAY_SORT(*own, by_number);
}

/* NULL where only a merged file has the record. */
static const char *path_of_file(const struct entry *process, uint64_t number)
{
    const char *record = process->own_path;
    if (!record || !ends_with(record, RUN_FILE_SUFFIX))
        return NULL;
    return intern_format("%.*s.%" PRIu64 RUN_TRACE_SUFFIX,
                         (int)(strlen(record) - strlen(RUN_FILE_SUFFIX)), record, number);
}

static void list_files(const struct entry *process, struct trace_extent trace, paths *files)
{
    uint64_t count = SMALLER(difference(trace.last_file + 1, trace.first_file), FILES_MAX);
    for (uint64_t i = 0; i < count && path_of_file(process, 0); i++)
        ARRAY_PUSH(*files, path_of_file(process, trace.first_file + i));
}

static uint64_t count_promised(struct trace_extent trace)
{
    return trace.last_piece ? difference(trace.last_piece + 1, trace.first_piece) : 0;
}

static uint64_t count_lacking(struct trace_extent trace, const pieces *own)
{
    uint64_t present = 0;
    FOR_ROWS (piece, *own)
        if ((*piece)->piece >= trace.first_piece && (*piece)->piece <= trace.last_piece)
            present++;
    return difference(count_promised(trace), present);
}

void pieces_look_again(const struct run *run, entries *found)
{
    pieces own = {0};
    paths files = {0};
    FOR_ROWS (process, run->entries) {
        if (!count_promised(process->trace))
            continue;
        gather(run, process, &own);
        if (count_lacking(process->trace, &own))
            list_files(process, process->trace, &files);
    }
    if (files.count)
        catalogue_scan(found, &files);
    KEEP_ROWS(entry, *found, entry->kind == ENTRY_CHUNK);
    free(files.rows);
    free(own.rows);
}

void pieces_find_newer(const struct run *run, const struct entry *process,
                       const struct process_row *now, entries *found)
{
    pieces own = {0};
    paths files = {0};
    struct trace_extent trace = trace_extent_of(now);
    gather(run, process, &own);
    uint64_t newest = own.count ? own.rows[own.count - 1]->piece : 0;
    if (own.count)
        trace.first_file = LARGER(trace.first_file, own.rows[own.count - 1]->file);
    if (trace.last_piece > newest)
        list_files(process, trace, &files);
    if (files.count)
        catalogue_scan(found, &files);
    KEEP_ROWS(entry, *found,
              entry->kind == ENTRY_CHUNK && entry->identity == process->identity &&
                  entry->piece > newest);
    free(files.rows);
    free(own.rows);
}

/* A ring buffer that has not ended begins where its files begin now, if it has moved on since the
 * last merge. Otherwise it begins with the pieces that are left. */
static uint64_t first_kept(const struct entry *process, const pieces *own)
{
    uint64_t first = process->trace.first_piece, first_on_disk = 0;
    if (!process->trace.may_drop)
        return first;
    bool has_moved_on = false;
    FOR_ROWS (piece, *own) {
        if (!first_on_disk && (*piece)->own_path)
            first_on_disk = (*piece)->piece;
        has_moved_on |= !(*piece)->in_merged_file;
    }
    if (has_moved_on)
        return LARGER(first, first_on_disk);
    FOR_ROWS (piece, *own)
        if ((*piece)->piece >= first)
            return (*piece)->piece;
    return UINT64_MAX;
}

static void note_file(struct run *run, const struct entry *process, uint64_t number,
                      const char *consequence)
{
    const char *path = path_of_file(process, number);
    const char *state = "lacks a part";
    if (path)
        state = access(path, F_OK) == 0 ? reader_truncated : source_missing;
    run_note_damage(run, &(struct entry){.path = path ? path : process->path, .kind = ENTRY_CHUNK},
                    intern_format("%s, so the trace of rank %" PRIu64 " is damaged%s", state,
                                  process->rank, consequence));
}

/* Pieces are absent between these two; either is NULL at an end of the trace. */
static void note_gap(struct run *run, const struct entry *process, const struct entry *before,
                     const struct entry *after, const char *consequence)
{
    uint64_t first = before ? before->file + 1 : process->trace.first_file;
    uint64_t end = after ? after->file : process->trace.last_file + 1;
    if (first >= end)
        note_file(run, process, before ? before->file : first, consequence);
    /* A merged file is named once, whatever it lacks. */
    uint64_t most_named = process->own_path ? FILES_MAX : 1;
    for (uint64_t i = 0; i < SMALLER(difference(end, first), most_named); i++)
        note_file(run, process, first + i, consequence);
}

static void check_numbers(struct run *run, const struct entry *process, const pieces *own,
                          uint64_t first)
{
    struct trace_extent trace = {.first_piece = first, .last_piece = process->trace.last_piece};
    if (own->count)
        trace.last_piece = LARGER(trace.last_piece, own->rows[own->count - 1]->piece);
    uint64_t lacking = count_lacking(trace, own);
    if (!lacking)
        return;
    const char *consequence = intern_format(
        ": %" PRIu64 " of its %" PRIu64 " piece%s %s absent", lacking, count_promised(trace),
        plural(count_promised(trace)), lacking == 1 ? "is" : "are");
    const struct entry *before = NULL;
    FOR_ROWS (piece, *own) {
        if ((*piece)->piece > (before ? before->piece + 1 : first))
            note_gap(run, process, before, *piece, consequence);
        before = *piece;
    }
    if (!before || before->piece < trace.last_piece)
        note_gap(run, process, before, NULL, consequence);
}

static bool has_timed_calls(struct run *run, struct entry *process)
{
    struct source source = {0};
    bool has_some = false;
    if (run_read(run, process, &source, SECTIONS(.calls = true)))
        FOR_ROWS (call, source.record.calls)
            has_some |= call->time_ns > 0;
    source_close(&source);
    return has_some && !process->trace_was_stopped;
}

struct torn_file {
    const char *key;
};

/* The first release's records name no pieces. Still, a process that exited left none torn, and one
 * that made MPI calls left some. */
static void check_unnumbered(struct run *run, struct entry *process, const pieces *own,
                             const struct map *torn)
{
    if (process->ended != ENDED_EXIT || !process->own_path || !run->folder)
        return;
    FOR_ROWS (piece, *own)
        if ((*piece)->in_merged_file)
            return;
    const char *last_path = NULL;
    FOR_ROWS (piece, *own)
        if ((*piece)->path != last_path && map_find(torn, &(*piece)->path)) {
            last_path = (*piece)->path;
            run_note_damage(run, &(struct entry){.path = last_path, .kind = ENTRY_CHUNK},
                            intern_format("%s, so the trace of rank %" PRIu64 " is damaged",
                                          reader_truncated, process->rank));
        }
    if (!own->count && !process->window_start_ns && has_timed_calls(run, process))
        note_file(run, process, 0, "");
}

static void settle_process(struct run *run, struct entry *process, pieces *own,
                           const struct map *torn)
{
    gather(run, process, own);
    if (!process->trace.first_piece) {
        check_unnumbered(run, process, own, torn);
        return;
    }
    uint64_t first = first_kept(process, own);
    FOR_ROWS (piece, *own) {
        (*piece)->may_vanish = process->trace.may_drop;
        (*piece)->is_dropped = (*piece)->piece < first;
    }
    KEEP_ROWS(piece, *own, !(*piece)->is_dropped);
    /* Where a merge copied a ring that was still moving, its count of records is the check. */
    bool was_moving = process->trace.may_drop && process->in_merged_file;
    if (!was_moving && !entry_may_be_live(process))
        check_numbers(run, process, own, first);
}

void pieces_settle(struct run *run)
{
    pieces own = {0};
    struct map torn_files = MAP_OF(struct torn_file);
    FOR_ROWS (path, run->torn)
        map_obtain(&torn_files, path);
    FOR_ROWS (process, run->entries)
        if (process->flags & PROCESS_TRACED)
            settle_process(run, process, &own, &torn_files);
    KEEP_ROWS(extra, run->extras, extra->kind != ENTRY_CHUNK || !extra->is_dropped);
    map_clear(&torn_files);
    free(own.rows);
}
