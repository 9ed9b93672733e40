#include "src/runtime/core/polling.h"

#include <sys/resource.h>

#include "src/runtime/base/clock.h"

enum {
    GAP_NS = 150,         /* a loop that also reads a timer, in C, Fortran or Python */
    GAP_CLOCK_READS = 10, /* the same on a slower machine */
    INTERRUPT_NS = 20000, /* an interrupt or a sample between two polls */
};

uint64_t polling_gap_ticks;

void polling_start(void)
{
    polling_gap_ticks = LARGER(clock_from_ns(GAP_NS), GAP_CLOCK_READS * clock_read_cost());
}

void polling_mark(struct polling *polling)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    polling->mark.sleeps = (uint64_t)usage.ru_nvcsw;
    polling->mark.cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    polling->mark.wall_ns = read_clock_ns(CLOCK_MONOTONIC);
}

/* Whether the thread has been off its core for most of `gap_ns` without asking to be. */
static bool was_preempted(struct polling *polling, uint64_t gap_ns)
{
    struct polling before = *polling;
    polling_mark(polling);
    uint64_t off_core = difference(polling->mark.wall_ns - before.mark.wall_ns,
                                   polling->mark.cpu_ns - before.mark.cpu_ns);
    return polling->mark.sleeps == before.mark.sleeps && off_core + INTERRUPT_NS >= gap_ns;
}

/* A rank that shares its core loses it between two polls as often as inside one. */
uint64_t polling_resume_long_streak(struct polling *polling, uint64_t now)
{
    uint64_t gap_ns = polling->ended_at ? clock_to_ns(difference(now, polling->ended_at)) : 0;
    if (gap_ns > INTERRUPT_NS && was_preempted(polling, gap_ns)) {
        polling->streak = POLLS_IN_LONG_STREAK;
        return polling->ended_at;
    }
    if (!polling->ended_at)
        POKE(polling->first_at, now);
    polling->streak = 0;
    return now;
}
