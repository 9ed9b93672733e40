/* All views. Their order is that of --help, of the parts that share a section of the page, and of
 * findings that would save the same. */
#ifndef HPCPROF_REPORTS_ALL_VIEWS_H
#define HPCPROF_REPORTS_ALL_VIEWS_H

#include "reports/analysis/view.h"

#define ALL_VIEWS(VIEW)      \
    VIEW(summary_view)       \
    VIEW(ranks_view)         \
    VIEW(regions_view)       \
    VIEW(imbalance_view)     \
    VIEW(mpi_view)           \
    VIEW(matrix_view)        \
    VIEW(counters_view)      \
    VIEW(hotspots_view)      \
    VIEW(callgraph_view)     \
    VIEW(waits_view)         \
    VIEW(findings_view)      \
    VIEW(metrics_view)       \
    VIEW(openmp_view)        \
    VIEW(locks_view)         \
    VIEW(concurrency_view)   \
    VIEW(placement_view)     \
    VIEW(hosts_view)         \
    VIEW(status_view)        \
    VIEW(outcome_view)       \
    VIEW(rank_extremes_view) \
    VIEW(heat_view)          \
    VIEW(topology_view)      \
    VIEW(effort_view)        \
    VIEW(io_view)

#define DECLARE_VIEW(name) extern const struct view name;
ALL_VIEWS(DECLARE_VIEW)

/* Ends with NULL. */
extern const struct view *const views[];

#endif
