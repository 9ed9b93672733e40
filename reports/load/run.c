#include "reports/load/run.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>

#include "reports/base/map.h"
#include "reports/base/status.h"
#include "reports/load/pieces.h"
#include "reports/symbols/symbols.h"
#include "src/format/run_folder.h"

void run_note_damage(struct run *run, struct entry *entry, const char *problem)
{
    enum { FILES_NAMED = 20 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    entry->problem = problem;
    bool has_vanished = entry->kind == ENTRY_CHUNK && entry->may_vanish && !entry->in_merged_file &&
                        strcmp(problem, source_missing) == 0;
    run->lacks_pieces |= !has_vanished && (entry->kind == ENTRY_CHUNK || entry->in_merged_file ||
                                           ends_with(entry->path, RUN_TRACE_SUFFIX));
    if (has_vanished)
        notes_add(&run->notes, "The job is running, and its ring buffer dropped the oldest part of "
                               "the trace while that was being read.");
    else if (run->damaged_files++ < FILES_NAMED)
        notes_add(&run->notes, "%s %s.", entry->path, problem);
    else
        notes_add(&run->notes, "More than %d files could not be used.", FILES_NAMED);
    pthread_mutex_unlock(&lock);
}

/* Beside its rank files a merged file's notes are out of date: the files speak for themselves. */
static void read_trailer(struct run *run, struct entry *entry)
{
    struct source source = {0};
    if (run_read(run, entry, &source, all_sections())) {
        symbols_import(&source.record);
        FOR_ROWS (merge, source.record.merge) {
            if (!run->folder)
                run->damaged_files += merge->damaged_files;
            run->ended_before_merge |= merge->job_had_ended != 0;
        }
        for (size_t i = 0; !run->folder && i < source.record.notes.count; i++)
            notes_push(&run->notes, intern(source.record.notes.rows[i].text));
    }
    source_close(&source);
}

/* Only a process's record can tell whether these have cost anything: a kill can cut a trace's last
 * piece short, and a ring buffer removes files. */
static bool is_trace_cut_short(const struct entry *entry)
{
    static const char *const problems[] = {reader_truncated, source_missing, reader_empty};
    for (size_t i = 0; ends_with(entry->path, RUN_TRACE_SUFFIX) && i < COUNT_OF(problems); i++)
        if (strcmp(entry->problem, problems[i]) == 0)
            return true;
    return false;
}

/* A running process moves its file when it turns out to be the rank. */
static bool has_moved(const struct entry *entry)
{
    return strcmp(entry->problem, source_missing) == 0 &&
           strstr(file_name_of(entry->path), RUN_PROCESS_INFIX);
}

/* A topology that cannot be read, or is still being written, costs no measurement. */
static void scan_files(struct run *run, const paths *files)
{
    entries found = {0};
    catalogue_scan(&found, files);
    FOR_ROWS (entry, found) {
        entry->own_path = entry->in_merged_file ? NULL : entry->path;
        if (entry->kind == ENTRY_TRAILER)
            read_trailer(run, entry);
        else if (entry->kind == ENTRY_PROCESS)
            ARRAY_PUSH(run->entries, *entry);
        else if (entry->kind != ENTRY_PROBLEM)
            ARRAY_PUSH(run->extras, *entry);
        else if (entry->host)
            ARRAY_PUSH(run->starting, *entry);
        else if (is_trace_cut_short(entry))
            ARRAY_PUSH(run->torn, entry->path);
        else if (!ends_with(entry->path, RUN_TOPOLOGY_SUFFIX) &&
                 !ends_with(entry->path, RUN_PENDING_SUFFIX) && !has_moved(entry))
            run_note_damage(run, entry, entry->problem);
    }
    free(found.rows);
}

static int by_kind_and_identity(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    return x->kind != y->kind ? COMPARE(x->kind, y->kind) : COMPARE(x->identity, y->identity);
}

static int by_sequence(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    int order = by_kind_and_identity(x, y);
    if (order)
        return order;
    return x->thread != y->thread ? COMPARE(x->thread, y->thread)
                                  : COMPARE(x->sequence, y->sequence);
}

static int by_sequence_and_origin(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    int order = by_sequence(x, y);
    return order ? order : COMPARE(y->in_merged_file, x->in_merged_file);
}

/* Of equal ones, the copy that a merge has checked stays. */
static void settle_extras(struct run *run)
{
    ARRAY_SORT(run->extras, by_sequence_and_origin);
    size_t count = 0;
    FOR_ROWS (extra, run->extras) {
        struct entry *kept = count ? &run->extras.rows[count - 1] : NULL;
        if (!kept || by_sequence(extra, kept) != 0)
            run->extras.rows[count++] = *extra;
        else if (!kept->own_path)
            kept->own_path = extra->own_path;
    }
    run->extras.count = count;
}

static void settle_trace(struct run *run)
{
    entries more = {0};
    pieces_look_again(run, &more);
    FOR_ROWS (piece, more) {
        piece->own_path = piece->path;
        ARRAY_PUSH(run->extras, *piece);
    }
    if (more.count)
        settle_extras(run);
    free(more.rows);
    pieces_settle(run);
}

struct entry *run_find_extra(const struct run *run, enum entry_kind kind, uint64_t identity)
{
    struct entry wanted = {.kind = kind, .identity = identity};
    struct entry *found = run->extras.count ? bsearch(&wanted, run->extras.rows, run->extras.count,
                                                      sizeof wanted, by_kind_and_identity)
                                            : NULL;
    while (found && found > run->extras.rows && by_kind_and_identity(found - 1, &wanted) == 0)
        found--;
    return found;
}

static uint64_t commonest_run_id(const struct run *run)
{
    struct votes {
        uint64_t key, count;
    } best = {0, 0};
    struct map tally = MAP_OF(struct votes);
    FOR_ROWS (entry, run->entries) {
        struct votes *votes = map_obtain(&tally, &entry->run_id);
        if (++votes->count > best.count)
            best = *votes;
    }
    map_clear(&tally);
    return best.key;
}

/* Of one process's records the latest counts; of equal ones, the copy that a merge has checked,
 * unless the rank may still be writing. */
static int by_process(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    if (x->rank != y->rank)
        return COMPARE(x->rank, y->rank);
    if (x->identity != y->identity)
        return COMPARE(x->identity, y->identity);
    if (x->written_ns != y->written_ns)
        return COMPARE(y->written_ns, x->written_ns);
    int own_file_first = COMPARE(x->in_merged_file, y->in_merged_file);
    return x->ended == ENDED_NOT_YET ? own_file_first : -own_file_first;
}

/* Among a rank's processes, the one that the user most likely means. A process's CPU time includes
 * that of the programs that it ran before an exec, so the last of those wins. */
static int by_rank_and_claim(const void *a, const void *b)
{
    /* The first flag in which two differ decides. */
    static const struct claim {
        uint64_t flag;
        bool is_in_favour;
    } claims[] = {
        {PROCESS_USED_MPI, true},       {PROCESS_SPAWNED, false},     {PROCESS_FORKED, false},
        {PROCESS_MPI_UNMEASURED, true}, {PROCESS_USED_MARKERS, true}, {PROCESS_IS_TARGET, true},
    };
    const struct entry *x = a, *y = b;
    if (x->rank != y->rank)
        return COMPARE(x->rank, y->rank);
    for (const struct claim *claim = claims; claim < claims + COUNT_OF(claims); claim++) {
        bool x_has_it = x->flags & claim->flag, y_has_it = y->flags & claim->flag;
        if (x_has_it != y_has_it)
            return x_has_it == claim->is_in_favour ? -1 : 1;
    }
    return x->cpu_ns != y->cpu_ns ? COMPARE(y->cpu_ns, x->cpu_ns)
                                  : COMPARE(x->identity, y->identity);
}

static void settle_entries(struct run *run, uint64_t run_id)
{
    if (!run_id)
        run_id = commonest_run_id(run);
    ARRAY_SORT(run->entries, by_process);
    struct entry *rows = run->entries.rows;
    size_t kept = 0;
    const char *last_foreign = NULL;
    FOR_ROWS (entry, run->entries) {
        struct entry *previous = kept ? &rows[kept - 1] : NULL;
        if (entry->run_id != run_id) {
            if (entry->path != last_foreign)
                run_note_damage(run, entry, "belongs to another run");
            last_foreign = entry->path;
        } else if (!previous || previous->identity != entry->identity ||
                   previous->rank != entry->rank) {
            run->ranks_expected =
                LARGER(run->ranks_expected, LARGER(entry->ranks_expected, entry->rank + 1));
            rows[kept++] = *entry;
        } else if (!entry->in_merged_file) {
            ARRAY_PUSH(run->copied_before, entry->path);
            previous->own_path = previous->own_path ? previous->own_path : entry->path;
        }
    }
    run->entries.count = kept;
    ARRAY_SORT(run->entries, by_rank_and_claim);
    settle_extras(run);
    settle_trace(run);
}

static void add_folder(struct run *run, const struct run_folder *folder)
{
    if (!run->path)
        run->path = run->folder = folder->path;
    paths files = {0};
    folders_find_files(folder->path, &files);
    scan_files(run, &files);
    free(files.rows);
}

void run_open_folder(struct run *run, const struct run_folder *folder)
{
    *run = (struct run){0};
    add_folder(run, folder);
    settle_entries(run, folder->run_id);
}

static bool is_later(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}

/* The folder of a run's own merged file, if its ranks have written since the merge. */
static bool has_newer_ranks(const char *path, const struct stat *merged, struct run_folder *folder)
{
    int length = (int)(file_name_of(path) - path);
    folder->path = length ? intern_format("%.*s", length, path) : ".";
    if (strcmp(file_name_of(path), RUN_MERGED_FILE) != 0 ||
        !run_marker_read(folder->path, &folder->run_id, &folder->started_ns))
        return false;
    paths files = {0};
    folders_find_files(folder->path, &files);
    bool newer = false;
    for (size_t i = 0; i < files.count && !newer; i++) {
        struct stat status;
        newer = ends_with(files.rows[i], RUN_FILE_SUFFIX) && stat(files.rows[i], &status) == 0 &&
                is_later(status.st_mtim, merged->st_mtim);
    }
    free(files.rows);
    return newer;
}

/* Returns the id of the run that the path names, or 0 if it does not say. */
static uint64_t add_path(struct run *run, const char *path)
{
    struct stat status;
    struct run_folder folder;
    if (stat(path, &status) != 0)
        fail(STATUS_UNREADABLE, "cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        run_folders runs = {0};
        if (folders_find_runs(path, &runs))
            tell(runs.count > 1 ? "reading %s, the newest of %zu runs" : "reading %s",
                 runs.rows[runs.count - 1].path, runs.count);
        folder = runs.rows[runs.count - 1];
        free(runs.rows);
    } else if (!has_newer_ranks(path, &status, &folder)) {
        size_t first = run->entries.count;
        path = intern(path);
        run->path = run->path ? run->path : path;
        scan_files(run, &(paths){.rows = &path, .count = 1});
        return run->entries.count > first ? run->entries.rows[first].run_id : 0;
    }
    add_folder(run, &folder);
    return folder.run_id;
}

void run_open(struct run *run, char **path_list, size_t path_count)
{
    *run = (struct run){0};
    uint64_t run_id = 0;
    for (size_t i = 0; i < path_count; i++) {
        uint64_t id = add_path(run, path_list[i]);
        if (id && run_id && id != run_id)
            fail(STATUS_USAGE, "%s and %s are different runs; only parts of one run can be merged",
                 run->path, path_list[i]);
        run_id = id ? id : run_id;
    }
    settle_entries(run, run_id);
    if (run->entries.count == 0 && run->notes.list.count)
        fail(STATUS_UNREADABLE, "nothing readable: %s", run->notes.list.rows[0]);
    if (run->entries.count == 0)
        fail(STATUS_UNREADABLE,
             "no rank has written a result to %s: the job is still starting, was killed before it "
             "could, or dropped LD_PRELOAD from its environment",
             run->path);
}

void run_follow_merge(struct run *run, const char *path)
{
    for (size_t item = 0; item < run_items(run); item++) {
        struct entry *entry = run_item(run, item);
        if (!entry->problem && entry->copy_at &&
            (entry->in_merged_file || entry->kind == ENTRY_CHUNK)) {
            entry->path = intern(path);
            entry->offset = entry->copy_at;
        }
    }
}

unsigned run_common_mode(const struct run *run)
{
    unsigned mode = ACCESSPERMS;
    FOR_ROWS (entry, run->entries)
        mode &= entry->mode;
    return mode;
}

void run_close(struct run *run)
{
    free(run->entries.rows);
    free(run->extras.rows);
    free(run->starting.rows);
    free(run->copied_before.rows);
    free(run->torn.rows);
    free(run->notes.list.rows);
}

bool run_read(struct run *run, struct entry *entry, struct source *source,
              struct section_set sections)
{
    sections.process = true;
    enum file_kind kind;
    if (entry->problem)
        return false;
    const char *problem =
        source->path == entry->path ? NULL : source_open(source, entry->path, &kind);
    if (!problem)
        problem = source_read(source, entry->offset, sections);
    if (!problem && entry->kind == ENTRY_PROCESS &&
        (source->record.process.count != 1 || source->record.process.rows->rank != entry->rank))
        problem = "changed while it was being read";
    if (problem)
        run_note_damage(run, entry, problem);
    else if (entry->kind == ENTRY_PROCESS)
        source_mask_secrets(source);
    return !problem;
}
