/* Where a merge's two files go. */
#ifndef HPCPROF_REPORTS_DESTINATION_H
#define HPCPROF_REPORTS_DESTINATION_H

#include "reports/load/run.h"

/* `output` may be NULL; the run was opened from `path_count` paths. Ends hpcreport if something
 * would be lost by writing there. */
const char *destination_of_merge(const char *output, const struct run *run, size_t path_count);

/* Beside the merged file, and no other merged file's: NAME.html for NAME.hpcprof, and report.html
 * for merged.hpcprof. */
const char *destination_of_page(const char *merged_path);

#endif
