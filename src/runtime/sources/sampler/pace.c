#include "src/runtime/sources/sampler/pace.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/sources/sampler/plan.h"

enum {
    EVERY_TICK_NS = 1, /* a timer that is due at once fires on each of the kernel's ticks */
    YOUNG_FROM_PERIOD_NS = 250000, /* a thread could end unseen within a longer one */
    YOUNG_SAMPLES = 4,
    RETRY_SAMPLES = 256, /* after a perf event was refused */
    PROMPT_UNBLOCKINGS = 8,
    SIGNALS_BEFORE_DOZING = 3,
    JITTER_FROM_NS = 500000,
    JITTER_PART = 4,           /* of the period, as a divisor */
    JITTER_EVERY = 32,         /* samples */
    TOLERATED_KERNEL_PART = 8, /* of the time, as a divisor */
    NOTABLE_KERNEL_NS = 10000000,
    KERNEL_MEMORY_NS = 4 * NOTABLE_KERNEL_NS,
};

static bool use_timer(struct pace *pace, uint64_t period_ns)
{
    return plan.has_timer && trigger_use_timer(&pace->trigger, period_ns, pace->tid);
}

static bool jitters(uint64_t period_ns)
{
    return plan_adapts() && period_ns >= JITTER_FROM_NS;
}

/* Long periods vary, so that they cannot stay in step with the program's own loops. */
static bool use_perf(struct pace *pace, uint64_t period_ns)
{
    pace->planned_ns = period_ns;
    pace->samples = 0;
    if (jitters(period_ns))
        period_ns += next_random(&pace->random) % (period_ns / JITTER_PART);
    struct perf_event event = plan.event;
    event.period = plan_to_period(period_ns);
    return trigger_use_perf(&pace->trigger, event, pace->tid);
}

static bool may_use_timer(void)
{
    return plan.has_timer && plan.method != SAMPLING_EVENT;
}

void pace_see_kernel_time(struct pace *pace, uint64_t ns)
{
    if (may_use_timer() && plan_adapts())
        pace->kernel_ns = SMALLER(pace->kernel_ns + ns, KERNEL_MEMORY_NS);
}

/* It takes much kernel time to change to the timer, and none at all to change back. */
bool pace_wants_ticks(const struct pace *pace)
{
    return pace->kernel_ns > (pace->trigger.kind == TRIGGER_TIMER ? 0 : NOTABLE_KERNEL_NS);
}

/* The timer where kernel time calls for it; else a new perf event, unless that is put off or
 * refused; else whatever still works. False if nothing runs. */
static bool use_best(struct pace *pace)
{
    if (pace_wants_ticks(pace) && use_timer(pace, EVERY_TICK_NS))
        return true;
    pace->kernel_ns = 0;
    if (plan.method != SAMPLING_TIMER && !pace->timer_samples_left) {
        if (use_perf(pace, plan_period_ns()))
            return true;
        pace->timer_samples_left = RETRY_SAMPLES;
    }
    bool keeps_earlier_event = pace->trigger.kind == TRIGGER_PERF;
    if (keeps_earlier_event)
        return true;
    return plan.method != SAMPLING_EVENT && use_timer(pace, LARGER(plan.fixed_ns, EVERY_TICK_NS));
}

bool pace_start(struct pace *pace, pid_t tid, bool is_blocked)
{
    bool is_young = may_use_timer() && plan_adapts() && plan_period_ns() >= YOUNG_FROM_PERIOD_NS;
    *pace = (struct pace){.tid = tid,
                          .timer_samples_left = is_young ? YOUNG_SAMPLES : 0,
                          .random = random_seed(clock_wall())};
    return !is_blocked && use_best(pace);
}

bool pace_unblock(struct pace *pace)
{
    if (pace->unblockings++ >= PROMPT_UNBLOCKINGS && may_use_timer())
        pace->timer_samples_left = YOUNG_SAMPLES;
    return use_best(pace);
}

static bool perf_is_out_of_date(const struct pace *pace)
{
    uint64_t period_ns = plan_period_ns();
    bool has_widened_by_half = period_ns >= pace->planned_ns * 3 / 2;
    bool has_halved = 2 * period_ns < pace->planned_ns;
    bool jitter_is_due = jitters(period_ns) && pace->samples >= JITTER_EVERY;
    return plan_adapts() && (has_widened_by_half || has_halved || jitter_is_due);
}

static bool is_dozing(const struct pace *pace)
{
    return pace->signals_in_pause >= SIGNALS_BEFORE_DOZING;
}

/* In a long pause the thread dozes: its signals become rare. They cannot stop, since only the
 * thread itself can change its trigger back, and a signal is its chance to. */
static bool doze(struct pace *pace)
{
    return use_timer(pace, LARGER(plan.fixed_ns, STEADY_PERIOD_NS)) ||
           (plan_adapts() && use_perf(pace, STEADY_PERIOD_NS));
}

/* Returns whether the trigger has changed. */
static bool count_signal_in_pause(struct pace *pace)
{
    if (is_dozing(pace))
        return false;
    pace->signals_in_pause++;
    return is_dozing(pace) && doze(pace);
}

bool pace_after_signal(struct pace *pace, uint64_t elapsed_ns)
{
    pace->kernel_ns = difference(pace->kernel_ns, elapsed_ns / TOLERATED_KERNEL_PART);
    if (clock_stands())
        return count_signal_in_pause(pace);
    pace->samples++;
    if (pace->timer_samples_left > 0)
        pace->timer_samples_left--;
    return pace_after_resume(pace);
}

bool pace_is_behind(const struct pace *pace)
{
    if (is_dozing(pace))
        return true;
    if (pace_wants_ticks(pace))
        return pace->trigger.kind == TRIGGER_PERF;
    if (plan.method == SAMPLING_TIMER || pace->timer_samples_left)
        return false;
    return pace->trigger.kind == TRIGGER_TIMER || perf_is_out_of_date(pace);
}

bool pace_after_resume(struct pace *pace)
{
    bool is_behind = pace_is_behind(pace);
    pace->signals_in_pause = 0;
    return is_behind && use_best(pace);
}
