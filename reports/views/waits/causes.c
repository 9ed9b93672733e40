#include "reports/views/waits/waits.h"

struct waiter {
    uint64_t key;
    double share;   /* of its time that is in MPI */
    double link_ns; /* its longest wait, and for whom */
    uint64_t upstream;
};

void causes_init(struct causes *causes, const struct fold *fold)
{
    *causes = (struct causes){MAP_OF(struct waiter), 1, 0, NO_RANK};
    FOR_FOLD (row, fold, KIND_RANK) {
        if (!sum_of(row, RANK_COLLECTED))
            continue;
        struct waiter *waiter = map_obtain(&causes->ranks, &row->key.number[0]);
        waiter->share = sum_of(row, TIME) / sum_of(row, RANK_COLLECTED);
        waiter->upstream = NO_RANK;
        causes->mean_share += waiter->share;
        if (waiter->share < causes->least_share || causes->least_waiting == NO_RANK) {
            causes->least_share = waiter->share;
            causes->least_waiting = waiter->key;
        }
    }
    causes->mean_share /= (double)LARGER(causes->ranks.items.count, 1);
}

void causes_add_link(struct causes *causes, uint64_t rank, uint64_t late, double ns)
{
    struct waiter *waiter = map_find(&causes->ranks, &rank);
    if (waiter && ns > waiter->link_ns) {
        waiter->link_ns = ns;
        waiter->upstream = late;
    }
}

/* A rank that waits at least half as much as those that wait for it is only passing lateness on.
 * Where all wait alike, the late rank changes from step to step and nobody is behind it. */
uint64_t causes_find(const struct causes *causes, uint64_t rank, uint64_t late)
{
    enum { CHAIN_MAX = 64 };
    const struct waiter *waiter = map_find(&causes->ranks, &rank);
    double share = waiter ? waiter->share : causes->mean_share,
           excess = share - causes->least_share;
    if (excess < share / 4)
        return late;
    uint64_t suspect = late;
    for (int step = 0; step < CHAIN_MAX && suspect != NO_RANK && suspect != rank; step++) {
        const struct waiter *link = map_find(&causes->ranks, &suspect);
        if (!link || link->share - causes->least_share < excess / 2)
            return suspect;
        suspect = link->upstream;
    }
    return causes->least_waiting;
}
