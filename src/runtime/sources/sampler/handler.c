#include "src/runtime/sources/sampler/handler.h"

#include "src/runtime/base/os_events.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/upcalls.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/plan.h"
#include "src/runtime/sources/sampler/stacks.h"

/* The CPU time since the mark: the sample's own, and the kernel's before it. */
struct shares {
    uint64_t own_ns, kernel_ns;
    uint64_t delivery_ns; /* of own_ns */
};

/* Periods that passed without a sample were spent in the kernel, unless the sample's own delivery
 * took them: that is part of the interrupted code's time, as it is of its region's. */
static struct shares divide_periods(uint64_t elapsed_ns, uint64_t period_ns)
{
    uint64_t late_ns = difference(elapsed_ns, period_ns);
    uint64_t delivery_ns = SMALLER(late_ns, PEEK(plan.delivery_ns));
    /* Three quarters of a period count as a whole one, since the two clocks differ a little. */
    uint64_t missed_periods = (late_ns - delivery_ns + period_ns / 4) / period_ns;
    return (struct shares){.own_ns = period_ns + delivery_ns,
                           .kernel_ns = missed_periods * period_ns,
                           .delivery_ns = delivery_ns};
}

/* The timer fires in both modes, so the kernel's own counts divide the time. Of a long interval
 * that reaches back into a pause, only the end has been collected. */
static struct shares divide_ticks(struct sampler *sampler)
{
    struct mark *mark = &sampler->mark;
    struct os_tick_times ticks = os_events_tick_times();
    struct shares shares = {.own_ns = ticks.user_ns - mark->user_ns,
                            .kernel_ns = ticks.system_ns - mark->system_ns};
    mark->user_ns = ticks.user_ns;
    mark->system_ns = ticks.system_ns;
    if (sampler->pace.signals_in_pause && sampler->pace.trigger.period >= STEADY_PERIOD_NS) {
        uint64_t collected_ns = clock_to_ns(difference(clock_now(), mark->collected_at));
        shares.own_ns = SMALLER(shares.own_ns, collected_ns);
    }
    return shares;
}

static struct shares divide_time(struct sampler *sampler, uint64_t elapsed_ns)
{
    /* A period in cycles is turned into time by a guess at the frequency, good within this. */
    enum { SLOWEST_CYCLES = 4 };
    uint64_t period_ns = charges_period_ns(sampler);
    if (plan.method == SAMPLING_EVENT)
        return (struct shares){0};
    if (sampler->pace.trigger.kind == TRIGGER_TIMER)
        return divide_ticks(sampler);
    if (plan.method == SAMPLING_CYCLES && elapsed_ns < SLOWEST_CYCLES * period_ns)
        return (struct shares){.own_ns = elapsed_ns};
    return divide_periods(elapsed_ns, period_ns);
}

/* A timer's signal comes as the system call returns, so the open call and region are the right
 * ones. A perf event has missed one sample in each period before this one. */
static uint64_t kernel_ns_in_open_call(struct thread *thread, uint64_t kernel_ns)
{
    struct sampler *sampler = sampler_of(thread);
    if (sampler->pace.trigger.kind == TRIGGER_TIMER) {
        POKE(sampler->mark.collected_at,
             LARGER(sampler->mark.collected_at, thread->region->opened_at));
        return thread->call_frame ? kernel_ns : 0;
    }
    if (!thread->call_frame || !kernel_ns)
        return 0;
    uint64_t call_ns = clock_to_ns(difference(clock_now(), thread->call_start));
    return SMALLER(kernel_ns, round_down(call_ns, charges_period_ns(sampler)));
}

static void take_sample(struct thread *thread, const ucontext_t *context, uint64_t elapsed_ns)
{
    struct sampler *sampler = sampler_of(thread);
    bool is_perf = sampler->pace.trigger.kind == TRIGGER_PERF;
    struct shares shares = divide_time(sampler, elapsed_ns);
    struct sample_weight weight = {.samples = 1, .ns = shares.own_ns};
    if (is_perf && plan.method != SAMPLING_CLOCK)
        weight.events = sampler->pace.trigger.period;
    uint64_t in_call_ns = kernel_ns_in_open_call(thread, shares.kernel_ns);

    if (charges_are_collected(thread->region) && (weight.ns || weight.events || in_call_ns)) {
        const struct call_node *path = sampler->last_node = stacks_find_path(thread, context);
        call_tree_add(&sampler->tree, path, thread->region, weight);
        if (!thread->call_frame) /* the stack may have shown that the call was left */
            in_call_ns = 0;
        charges_add_to_path(thread, in_call_ns, path, KERNEL_LABEL);
        if (!is_perf)
            pace_see_kernel_time(&sampler->pace, in_call_ns);
        if (!path) {
            ATOMIC_ADD(charges_excused.samples, 1);
            ATOMIC_ADD(charges_excused.cpu_ns, shares.own_ns);
        }
    }
    charges_add_kernel_time(thread, shares.kernel_ns - in_call_ns);
    if (!clock_stands())
        ATOMIC_ADD(plan.sampled_ns, shares.own_ns + shares.kernel_ns - shares.delivery_ns);
}

/* A quick handler is simply part of the next period. A slow one would pass for kernel time, so the
 * mark goes after it and its time is excused. */
static void mark_after_sample(struct thread *thread, uint64_t cpu_ns, uint64_t handler_ns,
                              bool did_more)
{
    enum { QUICK_HANDLER_NS = FIRST_PERIOD_NS / 4 };
    struct sampler *sampler = sampler_of(thread);
    bool is_harmless = handler_ns <= QUICK_HANDLER_NS || !charges_infer_kernel_time(sampler);
    if (is_harmless && !did_more) {
        charges_mark(thread, cpu_ns);
        return;
    }
    charges_mark_now(thread);
    sampler->was_slow = did_more || handler_ns > charges_period_ns(sampler) / 2;
    if (!clock_stands())
        ATOMIC_ADD(charges_excused.cpu_ns, handler_ns);
}

static void handle_signal(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = sampler_of(thread);
    uint64_t started = clock_wall(), cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t elapsed_ns = difference(cpu_ns, sampler->mark.cpu_ns);
    /* The program must get on, however short the period and however slow a sample. */
    bool is_too_soon = sampler->was_slow && charges_infer_kernel_time(sampler) &&
                       elapsed_ns < charges_period_ns(sampler) / 2;
    sampler->was_slow = false;
    if (is_too_soon)
        return;
    take_sample(thread, context, elapsed_ns);
    bool did_duties = upcalls.do_duties();
    bool changed_trigger = pace_after_signal(&sampler->pace, elapsed_ns);
    mark_after_sample(thread, cpu_ns, clock_to_ns(clock_wall() - started),
                      did_duties || changed_trigger);
}

/* Its period is excused, so that it does not pass for kernel time. */
static void drop_sample(struct sampler *sampler)
{
    uint64_t ns = charges_infer_kernel_time(sampler) ? charges_period_ns(sampler) : 0;
    BUMP(sampler->mark.cpu_ns, ns);
    if (clock_stands())
        return;
    ATOMIC_ADD(charges_excused.samples, 1);
    ATOMIC_ADD(charges_excused.cpu_ns, ns);
}

bool handler_take_signal(siginfo_t *info, ucontext_t *context)
{
    enum trigger_kind kind = trigger_of_signal(info);
    if (kind == TRIGGER_NONE)
        return false;
    struct thread *thread = thread_current;
    struct sampler *sampler = sampler_of_caller();
    bool is_left_over = !sampler || sampler->pace.trigger.kind != kind || !thread->region;
    if (is_left_over)
        return true;
    if (thread->in_profiler)
        drop_sample(sampler);
    else
        handle_signal(thread, context);
    return true;
}
