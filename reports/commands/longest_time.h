/* The one figure by which diff and scaling compare runs. */
#ifndef HPCPROF_REPORTS_LONGEST_TIME_H
#define HPCPROF_REPORTS_LONGEST_TIME_H

#include "reports/analysis/analysis.h"

/* The longest rank's collected time, within the query's region if it has one; null if that is
 * absent. The analysis must have made the summary and the regions. */
struct value longest_time(struct analysis *analysis);

#endif
