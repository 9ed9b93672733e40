/* Finds runs in a result folder, and result files in a run's folder. Paths are interned. */
#ifndef HPCPROF_REPORTS_FOLDERS_H
#define HPCPROF_REPORTS_FOLDERS_H

#include "reports/base/memory.h"

struct run_folder {
    const char *path;
    uint64_t run_id; /* 0 if the folder has lost its marker */
    uint64_t started_ns;
};

typedef ARRAY_OF(struct run_folder) run_folders;
typedef ARRAY_OF(const char *) paths;

/* The runs in the folder, the oldest first, or the folder itself if it is a run's. Ends hpcreport
 * if there is none. Returns whether it was a result folder. */
bool folders_find_runs(const char *path, run_folders *runs);

/* Adds the run's result files, in order of rank. */
void folders_find_files(const char *run_path, paths *files);

/* Adds the files by which a rank's processes have shared --data-limit. */
void folders_find_ledgers(const char *run_path, paths *files);

#endif
