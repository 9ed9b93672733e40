#include "reports/waits/causes.h"

/* Unless this much of a rank's time in MPI is beyond that of the rank that waits least, all wait
 * alike: the late rank changes from step to step, and nobody is behind it. */
#define DISTINCT_EXCESS 0.25

/* A rank with this much of the excess of those that wait for it is only passing lateness on. */
#define PASSED_ON_EXCESS 0.5

enum { CHAIN_MAX = 64 };

struct waiter {
    uint64_t key;      /* the rank */
    double share;      /* of its time that is in MPI */
    double longest_ns; /* its longest wait for a message, and for whom */
    uint64_t upstream;
};

static void add_waiter(struct causes *causes, const struct fold_row *rank)
{
    struct waiter *waiter = map_obtain(&causes->ranks, &rank->key.number[OWN_RANK]);
    waiter->share = sum_of(rank, TIME) / sum_of(rank, RANK_COLLECTED);
    waiter->upstream = NO_RANK;
    causes->mean_share += waiter->share;
    if (waiter->share < causes->least_share || causes->least_waiting == NO_RANK) {
        causes->least_share = waiter->share;
        causes->least_waiting = waiter->key;
    }
}

struct causes causes_of(const struct fold *fold)
{
    struct causes causes = {
        .ranks = MAP_OF(struct waiter), .least_share = 1, .least_waiting = NO_RANK};
    FOR_FOLD (rank, fold, KIND_RANK)
        if (sum_of(rank, RANK_COLLECTED))
            add_waiter(&causes, rank);
    causes.mean_share /= (double)LARGER(causes.ranks.items.count, 1);
    FOR_FOLD (edge, fold, KIND_EDGE) {
        struct waiter *waiter = map_find(&causes.ranks, &edge->key.number[OWN_RANK]);
        if (waiter && sum_of(edge, TIME) > waiter->longest_ns) {
            waiter->longest_ns = sum_of(edge, TIME);
            waiter->upstream = edge->key.number[EDGE_PEER];
        }
    }
    return causes;
}

void causes_free(struct causes *causes)
{
    map_clear(&causes->ranks);
}

uint64_t causes_find(const struct causes *causes, uint64_t rank, uint64_t late)
{
    const struct waiter *waiter = map_find(&causes->ranks, &rank);
    double share = waiter ? waiter->share : causes->mean_share;
    double excess = share - causes->least_share;
    if (excess < DISTINCT_EXCESS * share)
        return late;
    uint64_t suspect = late;
    for (int step = 0; step < CHAIN_MAX && suspect != NO_RANK && suspect != rank; step++) {
        const struct waiter *link = map_find(&causes->ranks, &suspect);
        if (!link || link->share - causes->least_share < PASSED_ON_EXCESS * excess)
            return suspect;
        suspect = link->upstream;
    }
    /* The chain is broken, circular or too long to follow. */
    return causes->least_waiting;
}
