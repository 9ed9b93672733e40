/* What the findings are drawn from. */
#ifndef HPCPROF_REPORTS_FINDER_H
#define HPCPROF_REPORTS_FINDER_H

#include "reports/views/view.h"

/* The view's parts. */
enum { SUMMARY, WAITS, IMBALANCE, HOTSPOTS, EFFORT, SIZES, OPENMP, LOCKS, PLACEMENT };

struct finder {
    struct sheet *sheet;
    double span, ranks;
    double imbalance; /* what even work would save */
};

static inline const struct table *part(const struct finder *finder, int which)
{
    return finder->sheet->parts[which];
}

static inline double first_number(const struct finder *finder, int which, const char *column)
{
    const struct table *table = part(finder, which);
    return table->rows.count ? table_number(table, table->rows.rows, column) : 0;
}

/* A sentence or two: where the rank spends more time than the others, and whether it does more work
 * or does it more slowly. */
const char *explain_slowest_rank(const struct finder *finder, uint64_t rank);

/* One row: the mean rank's time off its core, and its instructions. */
extern const struct view effort_view;

#endif
