/* Failed polls with no work between them are one stretch of MPI time. Timed call by call, the
 * loop around them and our own clock reads would pass for useful work.
 *
 * So a poll that starts just after a failed one counts from that one's end, and continues a streak.
 * A longer gap is work, and ends the streak; but in a long streak, the kernel is first asked
 * whether the thread merely lost its core. */
#ifndef HPCPROF_RUNTIME_POLLING_H
#define HPCPROF_RUNTIME_POLLING_H

#include "src/runtime/base/sharing.h"

enum { POLLS_IN_LONG_STREAK = 1024 };

struct polling {
    uint64_t ended_at; /* of the last call, if it was a failed poll; otherwise 0 */
    uint64_t first_at; /* of the failed polls since the last call of another kind */
    uint64_t streak;
    struct { /* taken in a long streak */
        uint64_t wall_ns, cpu_ns, sleeps;
    } mark;
};

/* A shorter gap between two polls is not work. */
extern uint64_t polling_gap_ticks __attribute__((visibility("hidden")));

void polling_start(void);
RARELY_CALLED void polling_mark(struct polling *polling);
RARELY_CALLED uint64_t polling_resume_long_streak(struct polling *polling, uint64_t now);

/* For an untimed call that is no part of a polling loop. */
HOT_INLINE void polling_end(struct polling *polling)
{
    POKE(polling->ended_at, 0);
}

/* Where the time of a poll that starts `now` counts from. */
HOT_INLINE uint64_t polling_counts_from(struct polling *polling, uint64_t now)
{
    /* No time is near 0, so this also fails if the last call was no failed poll. */
    if (LIKELY(now - polling->ended_at < polling_gap_ticks)) {
        if (UNLIKELY(++polling->streak == POLLS_IN_LONG_STREAK))
            polling_mark(polling);
        return polling->ended_at;
    }
    if (UNLIKELY(polling->streak >= POLLS_IN_LONG_STREAK))
        return polling_resume_long_streak(polling, now);
    if (!polling->ended_at)
        POKE(polling->first_at, now);
    polling->streak = 0;
    return now;
}

#endif
