/* Why the slowest rank is slow: sets its own tables against the job's means. */
#ifndef HPCPROF_REPORTS_SLOWEST_H
#define HPCPROF_REPORTS_SLOWEST_H

#include "reports/analysis/finder.h"

/* A sentence or two: where the rank spends more time than the others, and whether it does more work
 * or does it more slowly. It needs the imbalance, hotspots and effort views. */
const char *explain_slowest_rank(const struct finder *finder, uint64_t rank);

#endif
