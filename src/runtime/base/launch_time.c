#include "src/runtime/base/launch_time.h"

static uint64_t launched, epoch;

void launch_time_start(uint64_t launched_ns)
{
    launched = SMALLER(launched_ns, read_clock_ns(CLOCK_MONOTONIC));
    epoch = read_clock_ns(CLOCK_REALTIME) - launch_time_now();
}

uint64_t launch_time_now(void)
{
    return read_clock_ns(CLOCK_MONOTONIC) - launched;
}

uint64_t launch_time_epoch(void)
{
    return epoch;
}

struct launch_time_anchor launch_time_anchor(void)
{
    clock_calibrate();
    return (struct launch_time_anchor){clock_wall(), launch_time_now()};
}

uint64_t launch_time_next_on_grid(uint64_t after, uint64_t step)
{
    return ((epoch + after) / step + 1) * step - epoch;
}
