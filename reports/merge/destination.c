#include "reports/merge/destination.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "reports/base/map.h"
#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/team/team.h"
#include "src/format/run_folder.h"

#define PAGE_SUFFIX ".html"

static const char *choose(const char *output, const struct run *run, size_t path_count)
{
    if (output)
        return output;
    if (run->folder)
        return intern_format("%s%s" RUN_MERGED_FILE, run->folder,
                             ends_with(run->folder, "/") ? "" : "/");
    if (!run->entries.rows[0].in_merged_file || path_count > 1)
        fail(STATUS_USAGE, "say where the merged file goes, with -o FILE");
    return run->path;
}

static bool has_some_from(const entries *found, const char *path)
{
    FOR_ROWS (entry, *found)
        if (entry->path == path)
            return true;
    return false;
}

struct merged_process {
    uint64_t key;
};

/* The earlier file may be the only copy of what it holds. */
static void check_nothing_is_lost(const char *path, const struct run *run)
{
    struct map processes = MAP_OF(struct merged_process);
    FOR_ROWS (entry, run->entries)
        map_obtain(&processes, &entry->identity);
    struct source source = {0};
    enum file_kind kind;
    uint64_t pieces = 0, pieces_now = 0;
    bool has_more = !source_open(&source, path, &kind);
    for (uint64_t at = FILE_HEADER_BYTES; has_more; at += source.encoded_size) {
        bool is_sound = !source_read(&source, at, SECTIONS(.process = true, .chunk = true));
        has_more = source.encoded_size > 0;
        if (is_sound && source.record.chunk.count)
            pieces++;
        if (!is_sound || !source.record.process.count)
            continue;
        const struct process_row *process = source.record.process.rows;
        if (process->run_id != run->entries.rows[0].run_id)
            fail(STATUS_USAGE,
                 "%s is the merged result of another run (%s), so it was left; remove it, or name "
                 "another place with -o",
                 path, process->run_name);
        if (!map_find(&processes, &(uint64_t){process_row_identity(process)}))
            fail(STATUS_USAGE,
                 "%s holds a result of rank %" PRIu64 " that this merge lacks, so it was left; "
                 "name it among the paths to merge too",
                 path, process->rank);
    }
    FOR_ROWS (extra, run->extras)
        if (extra->kind == ENTRY_CHUNK)
            pieces_now++;
    if (run->lacks_pieces && pieces > pieces_now && !has_some_from(&run->extras, path))
        fail(STATUS_USAGE,
             "%s holds more of the trace than this merge, whose trace is damaged, so it was left; "
             "name it among the paths to merge too",
             path);
    source_close(&source);
    map_clear(&processes);
}

const char *destination_of_merge(const char *output, const struct run *run, size_t path_count)
{
    const char *path = intern(choose(output, run, path_count));
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode)))
        fail(STATUS_USAGE, "-o takes the name of a regular file, which %s is not", path);
    if (ends_with(path, PAGE_SUFFIX))
        fail(STATUS_USAGE, "-o names the merged file, and the page goes beside it; `hpcreport "
                           "html -o FILE` writes the page alone");
    output_file_check(path, CONTENT_MERGED);
    if (exists && team.member == 0 && !has_some_from(&run->entries, path))
        check_nothing_is_lost(path, run);
    return path;
}

const char *destination_of_page(const char *merged_path)
{
    const char *name = file_name_of(merged_path);
    int folder_length = (int)(name - merged_path);
    size_t suffix_length = ends_with(name, RUN_FILE_SUFFIX) ? strlen(RUN_FILE_SUFFIX) : 0;
    const char *stem = intern_format("%.*s", (int)(strlen(name) - suffix_length), name);
    bool is_report = strcmp(stem, "merged") == 0 || strcmp(stem, "report") == 0;

    /* The few names that would share a page get a longer one. A run's own file never does. */
    const char *const rivals[] = {stem, "merged", "report"};
    for (size_t i = 0; i < (is_report ? COUNT_OF(rivals) : 1); i++)
        for (int has_suffix = 0; has_suffix <= 1; has_suffix++) {
            const char *rival = intern_format("%.*s%s%s", folder_length, merged_path, rivals[i],
                                              has_suffix ? RUN_FILE_SUFFIX : "");
            if (strcmp(name, RUN_MERGED_FILE) != 0 && strcmp(rival, merged_path) != 0 &&
                file_content(rival) == CONTENT_MERGED)
                return intern_format("%s.report" PAGE_SUFFIX, merged_path);
        }
    return intern_format("%.*s%s" PAGE_SUFFIX, folder_length, merged_path,
                         is_report ? "report" : stem);
}
