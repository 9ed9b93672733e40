/* Functions that compute for a given time without leaving their own code, and return the CPU time
 * that they really took. */
#ifndef HPCPROF_TESTS_WORK_H
#define HPCPROF_TESTS_WORK_H

#include "plant.h"

static inline double cpu_now(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* The line number keeps the compiler from folding them into one. */
#define WORKER(name)                                            \
    __attribute__((noinline)) double name(double seconds);      \
    double name(double seconds)                                 \
    {                                                           \
        double start = cpu_now(), end;                          \
        do                                                      \
            for (volatile int i = 0; i < 20000 + __LINE__; i++) \
                continue;                                       \
        while ((end = cpu_now()) < start + seconds);            \
        return end - start;                                     \
    }

#endif
