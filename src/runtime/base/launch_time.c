#include "src/runtime/base/launch_time.h"

/* The launch on each clock. */
static struct {
    uint64_t monotonic_ns, epoch_ns;
} launch;

void launch_time_start(uint64_t launched_ns)
{
    launch.monotonic_ns = SMALLER(launched_ns, read_clock_ns(CLOCK_MONOTONIC));
    launch.epoch_ns = read_clock_ns(CLOCK_REALTIME) - launch_time_now();
}

uint64_t launch_time_now(void)
{
    return read_clock_ns(CLOCK_MONOTONIC) - launch.monotonic_ns;
}

uint64_t launch_time_epoch(void)
{
    return launch.epoch_ns;
}

struct launch_time_anchor launch_time_anchor(void)
{
    clock_calibrate();
    return (struct launch_time_anchor){clock_wall(), launch_time_now()};
}

uint64_t launch_time_next_on_grid(uint64_t after, uint64_t step)
{
    return ((launch.epoch_ns + after) / step + 1) * step - launch.epoch_ns;
}
