/* A rank may be late only because it was itself waiting. This finds the rank that began it. */
#ifndef HPCPROF_REPORTS_CAUSES_H
#define HPCPROF_REPORTS_CAUSES_H

#include "reports/waits/evidence.h"

#define NO_RANK UINT64_MAX

/* For each rank, the share of its time that it spends in MPI, and the peer that it waits for most.
 */
struct causes {
    struct map ranks;
    double least_share, mean_share;
    uint64_t least_waiting; /* the rank that has the least share */
};

struct causes causes_of(const struct fold *fold);
void causes_free(struct causes *causes);

/* The rank at the start of the chain that made `late` late for `waiter`, which is NO_RANK for a
 * collective. */
uint64_t causes_find(const struct causes *causes, uint64_t waiter, uint64_t late);

#endif
