/* Estimates how much of each call site's time was a wait for a late rank, and which rank that was.
 *
 * There is no trace to replay. A record has only totals of the calls that blocked, by site and
 * peer, and some instances of each collective. A call's time is taken to be what it would cost if
 * nobody were late, plus a wait, so the work is to find that cost:
 *
 *   evidence.c     folds the records
 *   messages.c     finds the cost of point-to-point calls, from the quickest ones and from the
 * peers collectives.c  finds that of collectives, by comparing the ranks within each instance
 *   causes.c       follows a chain of ranks that wait for each other back to its start
 *   estimate.c     keeps an account for each site, and names the rank that it blames most */
#ifndef HPCPROF_REPORTS_WAITS_H
#define HPCPROF_REPORTS_WAITS_H

#include "reports/fold/keys.h"

enum { WAITS_STATISTICS = 3 };

/* For a fold of that many statistics, and records with their `blocked` and `instances`. */
void waits_add_evidence(struct fold *fold, struct profile *profile);

/* The wait that one rank has caused. */
struct blame {
    uint64_t rank;
    double ns;
};

/* Times are summed over ranks. */
struct site_wait {
    struct key key; /* of the call site */
    double time_ns, wait_ns;
    bool is_known;                     /* whether the evidence can tell the wait */
    struct blame most_blamed;          /* 0 ns if nobody is */
    uint64_t longest_ns, waiting_rank; /* the most time that one rank spent there */
};

typedef ARRAY_OF(struct site_wait) site_waits;

/* `has_all_ranks` says whether the fold covers the whole job. The caller frees the array. */
site_waits waits_estimate(const struct fold *fold, bool has_all_ranks, struct notes *notes);

#endif
