/* One run: a catalogue of its records, wherever they are stored. The records themselves are read
 * later, one at a time. */
#ifndef HPCPROF_REPORTS_RUN_H
#define HPCPROF_REPORTS_RUN_H

#include "reports/load/catalogue.h"
#include "reports/load/source.h"

struct run {
    const char *path;    /* of its folder or merged file */
    const char *folder;  /* NULL for a merged file on its own */
    entries entries;     /* of processes, by rank; each rank's main process first */
    entries extras;      /* pieces of trace, by process, thread and sequence; then topologies */
    entries starting;    /* ranks that have a file but no record yet */
    paths copied_before; /* files whose records an earlier merge has taken */
    uint64_t ranks_expected;
    uint64_t damaged_files;
    bool ended_before_merge;
    bool lacks_pieces;  /* a trace or a merged file is among them */
    paths torn;         /* trace files that end within a piece, as a kill may leave them */
    struct notes notes; /* about its files */
};

/* Opens result folders, runs' folders or files that hold parts of one run. Ends hpcreport if
 * nothing is readable. */
void run_open(struct run *run, char **paths, size_t path_count);

/* Opens one run's folder, which may turn out to have no entries. */
void run_open_folder(struct run *run, const struct run_folder *folder);

void run_close(struct run *run);

/* Points the entries at their copies in a new merged file, wherever the originals may go: that
 * file may have replaced an earlier one, and a ring buffer moves on. */
void run_follow_merge(struct run *run, const char *path);

/* The permissions that all of its files give. */
unsigned run_common_mode(const struct run *run);

/* The entries and then the extras, as one list. */
static inline size_t run_items(const struct run *run)
{
    return run->entries.count + run->extras.count;
}

static inline struct entry *run_item(const struct run *run, size_t item)
{
    return item < run->entries.count ? &run->entries.rows[item]
                                     : &run->extras.rows[item - run->entries.count];
}

/* The first extra of this kind and identity, or NULL. */
struct entry *run_find_extra(const struct run *run, enum entry_kind kind, uint64_t identity);

/* Reads the entry's record into source->record. If that fails the run notes it. Both thread-safe.
 */
bool run_read(struct run *run, struct entry *entry, struct source *source,
              struct section_set sections);
void run_note_damage(struct run *run, struct entry *entry, const char *problem);

#endif
