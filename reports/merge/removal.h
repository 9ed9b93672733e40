/* --remove-rank-files. */
#ifndef HPCPROF_REPORTS_REMOVAL_H
#define HPCPROF_REPORTS_REMOVAL_H

#include "reports/merge/merged_file.h"

/* Reads the merged file back, and removes the run's files whose every record is sound in it. A
 * damaged record's file stays. If a trace is damaged, all stay and hpcreport ends. */
void remove_rank_files(const struct merged_file *merged);

#endif
