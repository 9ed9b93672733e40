/* Functions that compute for a given time without leaving their own code, and return the CPU time
 * that they really took. */
#ifndef HPCPROF_TESTS_WORK_H
#define HPCPROF_TESTS_WORK_H

#include "plant.h"

static inline double cpu_now(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* With a speed, in rounds a second, the work is fixed however much a profiler slows it. */
static __thread double speed, rounds_done;

/* Each round ends in a system call, which longer ones make negligible. */
#ifndef STEPS_IN_A_ROUND
#define STEPS_IN_A_ROUND 20000
#endif

/* The line number keeps the compiler from folding them into one. */
#define WORKER(name)                                                                   \
    __attribute__((noinline)) double name(double seconds);                             \
    double name(double seconds)                                                        \
    {                                                                                  \
        double start = cpu_now(), last_round = rounds_done + speed * seconds;          \
        do                                                                             \
            for (volatile int i = 0; i < STEPS_IN_A_ROUND + __LINE__; i++)             \
                continue;                                                              \
        while (++rounds_done < last_round || (!speed && cpu_now() < start + seconds)); \
        return cpu_now() - start;                                                      \
    }

#endif
