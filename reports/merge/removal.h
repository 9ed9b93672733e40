/* --remove-rank-files. */
#ifndef HPCPROF_REPORTS_REMOVAL_H
#define HPCPROF_REPORTS_REMOVAL_H

#include "reports/load/run.h"

/* Reads the merged file back, and removes the run's files whose every record is sound in it. Files
 * of ranks that may still be running, and damaged ones, stay. */
void remove_rank_files(const struct run *run, const char *merged_path);

#endif
