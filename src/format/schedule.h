/* How often ranks touch the result folder. In mid-run a whole job stays within about 1,000
 * operations a second: 200 checkpoints of four operations each, and 200 looks for commands. Starts
 * and ends are not spread out. */
#ifndef HPCPROF_FORMAT_SCHEDULE_H
#define HPCPROF_FORMAT_SCHEDULE_H

#include "src/common/base.h"

enum { SCHEDULE_RANKS_PER_SECOND = 200 };

/* A power of two, so that all ranks share its multiples. */
static inline uint64_t schedule_at_least(uint64_t ns)
{
    return UINT64_C(1) << (64 - __builtin_clzll(ns - 1));
}

static inline uint64_t schedule_checkpoint_interval(uint64_t age_ns, uint64_t ranks)
{
    uint64_t for_age = SMALLER(age_ns / 120, 120 * NS_PER_SECOND);
    uint64_t for_width = ranks * NS_PER_SECOND / SCHEDULE_RANKS_PER_SECOND;
    return schedule_at_least(LARGER(NS_PER_SECOND / 2, LARGER(for_age, for_width)));
}

static inline uint64_t schedule_command_interval(uint64_t ranks)
{
    return schedule_at_least(
        LARGER(NS_PER_SECOND / 8, ranks * NS_PER_SECOND / SCHEDULE_RANKS_PER_SECOND));
}

static inline bool schedule_is_staggered(uint64_t ranks)
{
    return ranks > SCHEDULE_RANKS_PER_SECOND;
}

/* How long after a multiple of the interval this rank's turn comes. */
static inline uint64_t schedule_offset(uint64_t interval, uint64_t rank, uint64_t ranks)
{
    return schedule_is_staggered(ranks) ? interval / ranks * (rank % ranks) : 0;
}

#endif
