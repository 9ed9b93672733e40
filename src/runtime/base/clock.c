#include "src/runtime/base/clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "src/common/files.h"

uint64_t clock_word, clock_ns_per_tick_q32;

struct both_clocks {
    uint64_t ticks, ns;
};

static struct {
    struct both_clocks first;
    uint64_t read_cost;
} calibration;

static bool cycles_are_steady(void)
{
#if defined(__x86_64__)
    enum { POWER_MANAGEMENT_LEAF = 0x80000007U, INVARIANT_TSC = 1 << 8 };
    char source[32];
    file_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                   sizeof source);
    if (strcmp(source, "tsc\n") == 0)
        return true;
    /* The kernel falls back to these two when it has caught the counter drifting. */
    if (starts_with(source, "hpet") || starts_with(source, "acpi_pm"))
        return false;
    unsigned a, b, c, d;
    return __get_cpuid(POWER_MANAGEMENT_LEAF, &a, &b, &c, &d) && d & INVARIANT_TSC;
#else
    return true;
#endif
}

uint64_t clock_wall(void)
{
    return PEEK(clock_word) & CLOCK_FROM_KERNEL ? read_clock_ns(CLOCK_MONOTONIC) : clock_cycles();
}

/* The tightest of a few tries, since any one can be interrupted. */
static struct both_clocks read_both_clocks(void)
{
    struct both_clocks best = {0, 0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = clock_wall(), ns = read_clock_ns(CLOCK_MONOTONIC);
        uint64_t width = clock_wall() - before;
        if (width < best_width) {
            best_width = width;
            best = (struct both_clocks){before + width / 2, ns};
        }
    }
    return best;
}

void clock_calibrate(void)
{
    struct both_clocks now = read_both_clocks();
    POKE(clock_ns_per_tick_q32,
         (uint64_t)(((unsigned __int128)(now.ns - calibration.first.ns) << 32) /
                    LARGER(now.ticks - calibration.first.ticks, 1)));
}

void clock_start(void)
{
    enum { BATCH = 32, ROUGH_CALIBRATION_NS = 10000 };
    uint64_t source = cycles_are_steady() ? 0 : CLOCK_FROM_KERNEL;
    clock_word = source;
    calibration.first = read_both_clocks();
    calibration.read_cost = UINT64_MAX;
    do {
        uint64_t before = clock_wall();
        for (int i = 1; i < BATCH; i++)
            clock_wall();
        uint64_t cost = (clock_wall() - before) / BATCH;
        calibration.read_cost = SMALLER(calibration.read_cost, cost);
    } while (read_clock_ns(CLOCK_MONOTONIC) - calibration.first.ns < ROUGH_CALIBRATION_NS);
    clock_calibrate();
    POKE(clock_word, CLOCK_ORIGIN | CLOCK_STANDS | source);
}

/* Both roundings go the way that keeps the clock from running backwards. */
void clock_set_standing(bool standing)
{
    uint64_t word = clock_word, wall = clock_wall(), now = clock_collected_at(wall, word);
    if (standing == (bool)(word & CLOCK_STANDS))
        return;
    uint64_t value = (standing ? now + CLOCK_FLAGS : wall - now) & ~(uint64_t)CLOCK_FLAGS;
    PUBLISH(clock_word, value | (word & CLOCK_FROM_KERNEL) | (standing ? CLOCK_STANDS : 0));
}

uint64_t clock_now_carefully(void)
{
    for (;;) {
        uint64_t word = ACQUIRE(clock_word), wall = clock_wall();
        if (ACQUIRE(clock_word) == word)
            return clock_collected_at(wall, word);
    }
}

uint64_t clock_from_ns(uint64_t ns)
{
    return (uint64_t)(((unsigned __int128)ns << 32) / LARGER(PEEK(clock_ns_per_tick_q32), 1));
}

uint64_t clock_read_cost(void)
{
    return calibration.read_cost;
}
