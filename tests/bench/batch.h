/* Times a loop as its fastest batch, which is the one that nothing else disturbed. */
#ifndef HPCPROF_BENCH_BATCH_H
#define HPCPROF_BENCH_BATCH_H

#include <stdio.h>
#include <time.h>

enum { BATCHES = 300, STEPS_IN_ALL = 1200000 };

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Nanoseconds for each of the `units` in one call of `step`. */
static inline __attribute__((always_inline)) double fastest(void (*step)(void), int steps,
                                                            int units)
{
    double best = 1e300;
    for (int batch = 0; batch < BATCHES && batch * steps < STEPS_IN_ALL; batch++) {
        double start = now_ns();
        for (int i = 0; i < steps; i++)
            step();
        double taken = now_ns() - start;
        best = taken < best ? taken : best;
    }
    return best / steps / units;
}

#define REPORT(name, step, steps, units) printf("%s %.3f\n", name, fastest(step, steps, units))

#endif
