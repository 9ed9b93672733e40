/* The page's "Tasks and frames": the trace of some ranks, thinned to a bounded number of bars. */
#ifndef HPCPROF_REPORTS_TIMELINE_H
#define HPCPROF_REPORTS_TIMELINE_H

#include "reports/analysis/analysis.h"
#include "reports/render/json.h"

/* JSON's null without a trace. Otherwise {names: [[name, kind]], lanes: [{rank, name, bars}],
 * omitted}, where `bars` has, for each depth, five numbers a bar: its gap after the bar before and
 * its length, in nanoseconds; the name; how many spans it stands for; and the percentage of it that
 * they fill. */
json_t *timeline_of(const struct analysis *analysis, const struct rank_set *ranks);

#endif
