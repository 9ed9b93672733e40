#include "src/runtime/sources/sampler/plan.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "src/common/files.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/place.h"

/* After a fast start the period is a fraction of the CPU time so far: a large one up to the steady
 * period, a smaller one for as long as samples cost over 1/COST_SHARE, and then a very small one.
 */
enum {
    FAST_START_NS = 8000000,
    WIDENING = 150,
    COSTLY_WIDENING = 400,
    COST_SHARE = 400,
    SLOW_WIDENING = 10000,
    CYCLES_PER_NS = 3,
    MINOR_FIRST_PERIOD_NS = 1000000, /* a fast start would double the time of each small child */
};

struct sampling_plan plan;

uint64_t plan_period_ns(void)
{
    if (plan.fixed_ns)
        return plan.fixed_ns;
    uint64_t total_ns = PEEK(plan.sampled_ns), after_start_ns = difference(total_ns, FAST_START_NS);
    uint64_t least = LARGER(FIRST_PERIOD_NS, 2 * plan.shortest_ns);
    uint64_t up_to_steady = SMALLER(after_start_ns / WIDENING, STEADY_PERIOD_NS);
    uint64_t up_to_cheap =
        SMALLER(after_start_ns / COSTLY_WIDENING, COST_SHARE * PEEK(plan.delivery_ns));
    uint64_t for_long_runs = total_ns / SLOW_WIDENING;
    return LARGER(LARGER(least, up_to_steady), LARGER(up_to_cheap, for_long_runs));
}

bool plan_adapts(void)
{
    return !plan.fixed_ns && plan.method != SAMPLING_EVENT && !settings.sample_on.period;
}

uint64_t plan_to_period(uint64_t ns)
{
    if (plan.method == SAMPLING_EVENT || settings.sample_on.period)
        return plan.event.period;
    return plan.method == SAMPLING_CYCLES ? ns * CYCLES_PER_NS : ns;
}

uint64_t plan_to_ns(uint64_t period)
{
    return plan.method == SAMPLING_CYCLES ? period / CYCLES_PER_NS : period;
}

static uint64_t time_arming(int descriptor, uint64_t period_ns)
{
    enum { TRIES = 3 };
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t start = read_clock_ns(CLOCK_MONOTONIC);
        ioctl(descriptor, PERF_EVENT_IOC_PERIOD, &period_ns);
        uint64_t taken = read_clock_ns(CLOCK_MONOTONIC) - start;
        least = SMALLER(least, taken);
    }
    return least;
}

/* An interrupt costs a few times what arming its timer does: microseconds on hardware, but more
 * than the first period under a hypervisor. A timer that is due after the kernel's next tick needs
 * no arming, so it is timed again once such a tick has passed. */
static uint64_t measure_delivery(int descriptor)
{
    enum { PERIOD_NS = 60000, ARMINGS_PER_SAMPLE = 4, MOST_NS = 100000 };
    ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0);
    uint64_t start = read_clock_ns(CLOCK_MONOTONIC), first = time_arming(descriptor, PERIOD_NS);
    while (read_clock_ns(CLOCK_MONOTONIC) < start + PERIOD_NS)
        continue;
    uint64_t second = time_arming(descriptor, PERIOD_NS);
    return SMALLER(ARMINGS_PER_SAMPLE * LARGER(first, second), MOST_NS);
}

static bool can_open(struct perf_event wanted, bool is_clock)
{
    int descriptor = perf_open(wanted, 0);
    if (descriptor >= 0 && is_clock)
        plan.delivery_ns = measure_delivery(descriptor);
    return descriptor >= 0 && file_close(descriptor);
}

/* Valgrind is too slow for short periods. A minor process does not try yet: it starts on the timer
 * anyway, and stays there if it must. */
static enum sampling method_for_cpu_time(void)
{
    plan.is_untried = process_is_minor() && plan.has_timer;
    bool has_perf = !checkers.valgrind && (plan.is_untried || can_open(perf_task_clock, true));
    if (has_perf)
        return SAMPLING_CLOCK;
    return plan.has_timer ? SAMPLING_TIMER : SAMPLING_OFF;
}

void plan_restart(void)
{
    if (plan.is_untried && !process_is_minor())
        POKE(plan.method, method_for_cpu_time());
    /* A minor process starts as if it had already come so far. */
    uint64_t head_start_ns = FAST_START_NS + (uint64_t)WIDENING * MINOR_FIRST_PERIOD_NS;
    POKE(plan.sampled_ns, process_is_minor() ? head_start_ns : 0);
}

static void tell(const char *text)
{
    note_add("%s", text);
    place_say(text);
}

static void choose_method(void)
{
    char text[MESSAGE_MAX];
    plan.event = settings.sample_event ? settings.sample_on : perf_cycles;
    bool is_cycles = plan.event.type == perf_cycles.type && plan.event.config == perf_cycles.config;
    if (!plan.event.period)
        plan.event.period = perf_cycles.period;
    if ((settings.sample_event || settings.collect == COLLECT_ADVANCED_HOTSPOTS) &&
        can_open(plan.event, false)) {
        plan.method = is_cycles ? SAMPLING_CYCLES : SAMPLING_EVENT;
        return;
    }
    snprintf(text, sizeof text,
             "This host cannot sample on %.200s, so CPU time was sampled instead.",
             settings.sample_event ? settings.sample_event : "CPU cycles");
    if (settings.sample_event)
        tell(text);
    else if (settings.collect == COLLECT_ADVANCED_HOTSPOTS)
        note_add("%s", text);
    settings.sample_on.period = 0;
    plan.event = perf_task_clock;
    plan.method = method_for_cpu_time();
}

void plan_choose(void)
{
    plan.has_timer = perf_timer_is_safe();
    choose_method();
    plan_restart();
    plan.shortest_ns = plan.method == SAMPLING_TIMER ? read_resolution_ns(CLOCK_MONOTONIC_COARSE)
                                                     : perf_shortest_period_ns();
    plan.fixed_ns = (uint64_t)(settings.sampling_interval_ms * 1e6 + 0.5);
    if (plan.method == SAMPLING_OFF) {
        note_add("Nothing was sampled: perf events are denied, and this kernel's CPU timers can "
                 "interrupt system calls. hpcprof --check says what would enable sampling.");
        return;
    }
    if (plan.fixed_ns && plan.fixed_ns < plan.shortest_ns) {
        char text[MESSAGE_MAX];
        snprintf(text, sizeof text,
                 "This host samples at most every %llu us, so that interval was used%s.",
                 (unsigned long long)plan.shortest_ns / NS_PER_MICROSECOND,
                 plan.method == SAMPLING_TIMER ? " (perf events are denied)" : "");
        tell(text);
        plan.fixed_ns = plan.shortest_ns;
    }
}
