/* What the user has selected, and how the rows are to be broken down. */
#ifndef HPCPROF_REPORTS_QUERY_H
#define HPCPROF_REPORTS_QUERY_H

#include "reports/base/rank_set.h"

enum breakdown { BY_FUNCTION, BY_SITE, BY_SIZE, BY_LINE, BY_CALLER, BY_RANK_BIN };

struct query {
    struct rank_set ranks; /* empty for all */
    const char *program, *region;
    bool per_rank, per_thread;
    int by;
    double from_s, to_s; /* since the launch; 0 where not given */

    /* Of the selected ranks, for views that put them in bins; filled in by the analysis. */
    struct extent {
        uint64_t ranks, ranks_expected, elapsed_ns;
    } extent;
};

/* The page draws at most this many rows of ranks. */
enum { RANK_BINS = 128 };

static inline uint64_t query_ranks_in_bin(const struct query *query)
{
    return (LARGER(query->extent.ranks_expected, 1) + RANK_BINS - 1) / RANK_BINS;
}

static inline bool query_has_window(const struct query *query)
{
    return query->from_s > 0 || query->to_s > 0;
}

#endif
