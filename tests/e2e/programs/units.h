/* Uses a number of units of CPU time in the code of whichever function says so, even an inlined
 * one. */
#ifndef HPCPROF_TESTS_UNITS_H
#define HPCPROF_TESTS_UNITS_H

#include "plant.h"

static inline double cpu_time(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

#define UNIT_S 0.025
#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

/* The line number keeps the compiler from folding functions into one. */
#define USE_UNITS(count)                                                    \
    for (double until = cpu_time() + UNIT_S * (count); cpu_time() < until;) \
        for (volatile int spin = 0; spin < 40000 + __LINE__; spin++)        \
    continue

#endif
