#include "reports/merge/removal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "reports/base/map.h"
#include "reports/base/status.h"
#include "src/format/run_folder.h"

/* The file must be on the disk, not only in its cache, before its sources go. */
static bool is_sound(const char *path, size_t expected_records)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool sound = descriptor >= 0 && fsync(descriptor) == 0;
    close(descriptor);
    struct source source = {0};
    enum file_kind kind;
    size_t records = 0;
    sound &= !source_open(&source, path, &kind);
    for (uint64_t at = FILE_HEADER_BYTES; sound && at < source.file_size;
         at += source.encoded_size) {
        sound = !source_read(&source, at, all_sections());
        if (source.record.process.count || source.record.chunk.count ||
            source.record.topology.count)
            records++;
    }
    source_close(&source);
    return sound && records == expected_records;
}

struct rank_file {
    const char *key;
    bool must_stay;
};

/* Leaves a sign, so that a later launch under the same name does not take the folder for its own.
 */
static void mark_emptied(const struct run *run)
{
    char path[PATH_MAX];
    if (run->folder && path_format(path, "%s/" RUN_EMPTIED, run->folder))
        file_claim(path);
}

static size_t remove_files(const struct map *files)
{
    size_t removed = 0;
    FOR_ROWS (item, files->items) {
        const struct rank_file *file = *item;
        if (file->must_stay)
            continue;
        if (unlink(file->key) != 0)
            fail(STATUS_UNREADABLE, "cannot remove %s: %s", file->key, strerror(errno));
        removed++;
    }
    return removed;
}

void remove_rank_files(const struct merged_file *merged)
{
    const struct run *run = merged->run;
    if (run->lacks_pieces)
        fail(STATUS_UNREADABLE,
             "the run is damaged, as the notes say, so the rank files were kept; a whole copy may "
             "yet be found");
    struct map files = MAP_OF(struct rank_file);
    for (size_t item = 0; item < run_items(run); item++) {
        const struct entry *entry = run_item(run, item);
        if (entry->own_path)
            ((struct rank_file *)map_obtain(&files, &entry->own_path))->must_stay |=
                entry->problem != NULL;
    }
    FOR_ROWS (path, run->copied_before)
        map_obtain(&files, path);
    paths ledgers = {0};
    if (run->folder)
        folders_find_ledgers(run->folder, &ledgers);
    FOR_ROWS (path, ledgers)
        map_obtain(&files, path);
    free(ledgers.rows);
    if (!is_sound(merged->path, merged->records))
        fail(STATUS_UNREADABLE, "%s does not read back whole, so the rank files were kept",
             merged->path);
    mark_emptied(run);
    size_t removed = remove_files(&files);
    tell("removed %zu file%s", removed, plural(removed));
    map_clear(&files);
}
