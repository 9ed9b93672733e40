/* How often ranks touch the result folder. In mid-run a whole job stays within about 1,000
 * operations a second: 200 checkpoints of four operations each, and 200 looks for commands. So the
 * wider the job, the longer its intervals. They are powers of two, so that ranks whose intervals
 * differ still act at the same moments. Starts and ends are not spread out. */
#ifndef HPCPROF_FORMAT_SCHEDULE_H
#define HPCPROF_FORMAT_SCHEDULE_H

#include "src/common/base.h"

enum { SCHEDULE_RANKS_PER_SECOND = 200 };

#define SCHEDULE_SHORTEST_COMMAND_NS (NS_PER_SECOND / 8)
#define SCHEDULE_SHORTEST_CHECKPOINT_NS (NS_PER_SECOND / 2)

/* Checkpoints thin out as a run ages: a kill loses about one part in so many of it, up to a limit.
 */
enum { SCHEDULE_PARTS_OF_AGE = 120 };
#define SCHEDULE_LONGEST_FOR_AGE_NS (120 * NS_PER_SECOND)

/* `ns` is at least 2. */
static inline uint64_t schedule_round_up_to_power_of_two(uint64_t ns)
{
    int bits_needed = 64 - __builtin_clzll(ns - 1);
    return UINT64_C(1) << bits_needed;
}

/* At least `wanted_ns`, and long enough for every rank to have its turn. */
static inline uint64_t schedule_interval(uint64_t wanted_ns, uint64_t ranks)
{
    uint64_t all_turns_ns = ranks * NS_PER_SECOND / SCHEDULE_RANKS_PER_SECOND;
    return schedule_round_up_to_power_of_two(LARGER(wanted_ns, all_turns_ns));
}

static inline uint64_t schedule_checkpoint_interval(uint64_t age_ns, uint64_t ranks)
{
    uint64_t for_age_ns = SMALLER(age_ns / SCHEDULE_PARTS_OF_AGE, SCHEDULE_LONGEST_FOR_AGE_NS);
    return schedule_interval(LARGER(for_age_ns, SCHEDULE_SHORTEST_CHECKPOINT_NS), ranks);
}

static inline uint64_t schedule_command_interval(uint64_t ranks)
{
    return schedule_interval(SCHEDULE_SHORTEST_COMMAND_NS, ranks);
}

/* Whether ranks take turns within an interval, being too many to write at once. */
static inline bool schedule_is_staggered(uint64_t ranks)
{
    return ranks > SCHEDULE_RANKS_PER_SECOND;
}

/* How long after a multiple of the interval this rank's turn comes. */
static inline uint64_t schedule_offset(uint64_t interval, uint64_t rank, uint64_t ranks)
{
    if (!schedule_is_staggered(ranks))
        return 0;
    uint64_t turn_length = interval / ranks;
    return turn_length * (rank % ranks);
}

#endif
