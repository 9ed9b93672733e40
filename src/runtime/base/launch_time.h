/* Times as users give them: nanoseconds since the rank's launch, pauses included. */
#ifndef HPCPROF_RUNTIME_LAUNCH_TIME_H
#define HPCPROF_RUNTIME_LAUNCH_TIME_H

#include "src/runtime/base/clock.h"

/* `launched_ns` is on the monotonic clock. */
void launch_time_start(uint64_t launched_ns);

uint64_t launch_time_now(void);

/* The launch on the real-time clock. */
uint64_t launch_time_epoch(void);

/* Converts readings of clock_wall(). */
struct launch_time_anchor {
    uint64_t ticks, ns;
};

struct launch_time_anchor launch_time_anchor(void);

static inline uint64_t launch_time_of(struct launch_time_anchor anchor, uint64_t wall_ticks)
{
    return difference(anchor.ns, clock_to_ns(difference(anchor.ticks, wall_ticks)));
}

/* The next multiple of `step` on the real-time clock, which all ranks reach together. */
uint64_t launch_time_next_on_grid(uint64_t after, uint64_t step);

#endif
