/* One run: a catalogue of its process records, wherever they are stored. The records themselves
 * are read later, one at a time. */
#ifndef HPCPROF_REPORTS_RUN_H
#define HPCPROF_REPORTS_RUN_H

#include "reports/base/notes.h"
#include "reports/load/folders.h"
#include "reports/load/source.h"

struct entry {
    const char *path;
    uint64_t offset;
    bool in_merged_file;
    bool damaged; /* found out when its other sections were read */
    uint64_t run_id, identity, written_ns;
    uint64_t rank, ranks_expected, flags, ended, cpu_ns, elapsed_ns;
    const char *program;
};

struct run {
    const char *path;               /* of its folder or merged file */
    const char *folder;             /* NULL for a merged file on its own */
    ARRAY_OF(struct entry) entries; /* by rank; each rank's main process first */
    uint64_t ranks_expected;
    uint64_t damaged_files;
    struct notes notes; /* about its files */
};

/* Opens result folders, runs' folders or files that hold parts of one run. Ends hpcreport if
 * nothing is readable. */
void run_open(struct run *run, char **paths, size_t path_count);

/* Opens one run's folder, which may turn out to have no entries. */
void run_open_folder(struct run *run, const struct run_folder *folder);

void run_close(struct run *run);

/* Reads the entry's record into source->record. If that fails the run notes it. Thread-safe. */
bool run_read(struct run *run, struct entry *entry, struct source *source, uint32_t sections);

#endif
