#include "src/runtime/sources/sampler/charges.h"

#include <errno.h>

#include "src/runtime/assembly/keeper.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/core/calls/interruptions.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/sources/sampler/plan.h"
#include "src/runtime/sources/sampler/sampler.h"

struct excused charges_excused;

static bool misses_kernel_time(const struct sampler *sampler)
{
    return sampler->pace.source.kind == SOURCE_PERF && plan.method != SAMPLING_EVENT;
}

static uint64_t period_ns_of(const struct sampler *sampler)
{
    return plan_to_ns(sampler->pace.source.period);
}

/* A sample may come this late without having been missed. */
static uint64_t slack_ns(const struct sampler *sampler)
{
    return period_ns_of(sampler) / 16;
}

static void expect_sample(struct thread *thread, uint64_t cpu_ns_since_mark)
{
    const struct sampler *sampler = thread->sampler;
    uint64_t left_ns = difference(period_ns_of(sampler) + slack_ns(sampler), cpu_ns_since_mark);
    thread->sample_due_at =
        misses_kernel_time(sampler) ? clock_now() + clock_from_ns(left_ns) : UINT64_MAX;
}

static void mark_time(struct thread *thread, uint64_t cpu_ns)
{
    struct sampler *sampler = thread->sampler;
    POKE(sampler->cpu_ns, cpu_ns);
    POKE(sampler->word, PEEK(clock_word));
    POKE(sampler->collected_at, clock_now());
    sampler->mpi_ticks = thread->mpi_ticks;
    expect_sample(thread, 0);
}

void charges_mark_now(struct thread *thread)
{
    struct os_tick_times ticks = thread->sampler->pace.source.kind == SOURCE_TIMER
                                     ? os_events_tick_times()
                                     : (struct os_tick_times){0};
    thread->sampler->user_ns = ticks.user_ns;
    thread->sampler->system_ns = ticks.system_ns;
    mark_time(thread, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

/* Charges time in which no sample came to the innermost region that was open throughout: to `node`,
 * or else to the label. */
static void charge_unseen(struct thread *thread, uint64_t ns, const struct call_node *node,
                          const char *label)
{
    struct sampler *sampler = thread->sampler;
    const struct region *region = thread->region;
    while (!node && region->parent &&
           region->opened_at > sampler->collected_at + counters_long_ticks / 4)
        region = region->parent;
    if (!ns || !sampler_collects(region) || sampler->word != PEEK(clock_word) ||
        plan.method == SAMPLING_EVENT)
        return;
    if (!node)
        node = call_tree_child(&sampler->tree, NULL, (struct code_address){0}, label, true);
    call_tree_add(&sampler->tree, node, region, (struct sample_weight){.ns = ns});
}

/* A long silence may also mean that the signals went astray. The kernel's own coarse count says
 * how much of it was the kernel's; the books report the rest. */
static uint64_t confirmed_kernel_ns(struct sampler *sampler, uint64_t silent_ns)
{
    enum { SEVERAL_TICKS_NS = 40000000 };
    if (silent_ns < SEVERAL_TICKS_NS || !misses_kernel_time(sampler))
        return silent_ns;
    uint64_t system_ns = os_events_tick_times().system_ns, counted = system_ns - sampler->system_ns;
    sampler->system_ns = system_ns;
    return silent_ns > counted + SEVERAL_TICKS_NS ? counted : silent_ns;
}

static void charge_kernel(struct thread *thread, uint64_t silent_ns)
{
    uint64_t ns = confirmed_kernel_ns(thread->sampler, silent_ns);
    if (thread->mpi_ticks != thread->sampler->mpi_ticks || thread->call_frame)
        pace_see_kernel_time(&thread->sampler->pace, ns);
    charge_unseen(thread, ns, NULL, thread->openmp.is_waiting ? OPENMP_WAIT_LABEL : KERNEL_LABEL);
}

/* The sample's own time, and the time before it that belongs to the kernel. */
struct shares {
    uint64_t own_ns, kernel_ns;
    uint64_t delivery_ns; /* of own_ns */
};

/* Periods that passed without a sample were spent in the kernel, unless the sample's own delivery
 * took them: that is part of the interrupted code's time, as it is of its region's. */
static struct shares divide_periods(uint64_t elapsed, uint64_t period)
{
    uint64_t late = difference(elapsed, period), delivery = SMALLER(late, PEEK(plan.delivery_ns));
    return (struct shares){period + delivery, (late - delivery + period / 4) / period * period,
                           delivery};
}

/* Of a long interval that reaches back into a pause, only the end has been collected. */
static struct shares divide_ticks(struct sampler *sampler)
{
    struct os_tick_times ticks = os_events_tick_times();
    struct shares shares = {ticks.user_ns - sampler->user_ns, ticks.system_ns - sampler->system_ns};
    sampler->user_ns = ticks.user_ns;
    sampler->system_ns = ticks.system_ns;
    if (sampler->pace.signals_in_pause && sampler->pace.source.period >= STEADY_PERIOD_NS)
        shares.own_ns =
            SMALLER(shares.own_ns, clock_to_ns(difference(clock_now(), sampler->collected_at)));
    return shares;
}

static struct shares divide_time(struct sampler *sampler, uint64_t elapsed)
{
    if (plan.method == SAMPLING_EVENT)
        return (struct shares){0, 0};
    if (sampler->pace.source.kind == SOURCE_TIMER)
        return divide_ticks(sampler);
    if (plan.method == SAMPLING_CYCLES && elapsed < 4 * period_ns_of(sampler))
        return (struct shares){elapsed, 0};
    return divide_periods(elapsed, period_ns_of(sampler));
}

static const struct call_node *find_node(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = thread->sampler;
    unwind(&sampler->unwinder, context);
    interruption_check_sample(thread, &sampler->unwinder);
    return stacks_find_node(&sampler->tree, &sampler->unwinder, thread);
}

/* A timer's signal comes as the system call returns, so the open call and region are the right
 * ones. A perf event has missed one sample in each period before this one. */
static uint64_t kernel_ns_in_open_call(struct thread *thread, uint64_t kernel_ns)
{
    struct sampler *sampler = thread->sampler;
    if (sampler->pace.source.kind == SOURCE_TIMER) {
        POKE(sampler->collected_at, LARGER(sampler->collected_at, thread->region->opened_at));
        return thread->call_frame ? kernel_ns : 0;
    }
    if (!thread->call_frame || !kernel_ns)
        return 0;
    uint64_t call_ns = clock_to_ns(difference(clock_now(), thread->call_start));
    return SMALLER(kernel_ns, call_ns - call_ns % period_ns_of(sampler));
}

static void take_sample(struct thread *thread, const ucontext_t *context, uint64_t elapsed)
{
    struct sampler *sampler = thread->sampler;
    bool is_perf = sampler->pace.source.kind == SOURCE_PERF;
    struct shares shares = divide_time(sampler, elapsed);
    uint64_t events_seen =
        is_perf && plan.method != SAMPLING_CLOCK ? sampler->pace.source.period : 0;
    uint64_t in_call_ns = kernel_ns_in_open_call(thread, shares.kernel_ns);
    if (sampler_collects(thread->region) && (shares.own_ns || events_seen || in_call_ns)) {
        const struct call_node *node = sampler->last_node = find_node(thread, context);
        call_tree_add(&sampler->tree, node, thread->region,
                      (struct sample_weight){1, shares.own_ns, events_seen});
        in_call_ns = thread->call_frame ? in_call_ns : 0; /* the stack may have shown it left */
        charge_unseen(thread, in_call_ns, node, KERNEL_LABEL);
        pace_see_kernel_time(&sampler->pace, is_perf ? 0 : in_call_ns);
        if (!node) {
            ATOMIC_ADD(charges_excused.samples, 1);
            ATOMIC_ADD(charges_excused.cpu_ns, shares.own_ns);
        }
    }
    charge_kernel(thread, shares.kernel_ns - in_call_ns);
    if (!clock_stands())
        ATOMIC_ADD(plan.sampled_ns, shares.own_ns + shares.kernel_ns - shares.delivery_ns);
}

static void handle_signal(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = thread->sampler;
    uint64_t started = clock_wall(), cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t elapsed = difference(cpu_ns, sampler->cpu_ns);
    /* The program must get on, however short the period and however slow a sample. */
    bool is_too_soon =
        sampler->was_slow && misses_kernel_time(sampler) && elapsed < period_ns_of(sampler) / 2;
    sampler->was_slow = false;
    if (is_too_soon)
        return;
    take_sample(thread, context, elapsed);
    bool did_more = keeper_stand_in() | pace_after_signal(&sampler->pace, elapsed);

    uint64_t handler_ns = clock_to_ns(clock_wall() - started);
    if (!did_more && (handler_ns <= FIRST_PERIOD_NS / 4 || !misses_kernel_time(sampler))) {
        mark_time(thread, cpu_ns);
        return;
    }
    charges_mark_now(thread);
    sampler->was_slow = did_more || handler_ns > period_ns_of(sampler) / 2;
    if (!clock_stands())
        ATOMIC_ADD(charges_excused.cpu_ns, handler_ns);
}

static void drop_sample(struct sampler *sampler)
{
    uint64_t ns = misses_kernel_time(sampler) ? period_ns_of(sampler) : 0;
    BUMP(sampler->cpu_ns, ns);
    ATOMIC_ADD(charges_excused.samples, !clock_stands());
    ATOMIC_ADD(charges_excused.cpu_ns, clock_stands() ? 0 : ns);
}

bool charges_on_signal(siginfo_t *info, ucontext_t *context)
{
    enum source_kind kind = source_of_signal(info);
    struct thread *thread = thread_current;
    if (kind == SOURCE_NONE)
        return false;
    if (!thread->sampler || thread->sampler->pace.source.kind != kind || !thread->region)
        return true;
    if (thread->in_profiler)
        drop_sample(thread->sampler);
    else
        handle_signal(thread, context);
    return true;
}

/* Whole periods that have passed since the mark without a sample. */
static uint64_t missed_ns(const struct sampler *sampler, uint64_t cpu_ns)
{
    uint64_t overdue = difference(cpu_ns, sampler->cpu_ns + slack_ns(sampler));
    return overdue - overdue % period_ns_of(sampler);
}

static void pass_missed(struct thread *thread, uint64_t missed, uint64_t cpu_ns)
{
    ATOMIC_ADD(plan.sampled_ns, missed);
    mark_time(thread, thread->sampler->cpu_ns + missed);
    expect_sample(thread, difference(cpu_ns, thread->sampler->cpu_ns));
}

void charges_settle(struct thread *thread, uint64_t cpu_ns)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler || !thread->region)
        return;
    if (sampler->blocked || sampler->word != PEEK(clock_word) || clock_stands()) {
        charge_unseen(thread, sampler->blocked ? difference(cpu_ns, sampler->cpu_ns) : 0, NULL,
                      UNSAMPLED_LABEL);
        mark_time(thread, cpu_ns);
    } else if (plan.method == SAMPLING_CLOCK && misses_kernel_time(sampler)) {
        uint64_t missed = missed_ns(sampler, cpu_ns);
        charge_kernel(thread, missed);
        pass_missed(thread, missed, cpu_ns);
    }
}

/* The missed samples were due a period apart, and those that fell within the call are the call's.
 */
static void divide_missed(struct thread *thread, uint64_t cpu_ns, uint64_t call_ns)
{
    struct sampler *sampler = thread->sampler;
    uint64_t missed = missed_ns(sampler, cpu_ns), period = period_ns_of(sampler);
    uint64_t before_call = difference(difference(cpu_ns, sampler->cpu_ns), call_ns);
    uint64_t outside = SMALLER(missed, before_call - before_call % period);
    if (missed > outside && sampler_collects(thread->region) &&
        getcontext(&sampler->end_of_call) == 0)
        charge_unseen(thread, missed - outside, find_node(thread, &sampler->end_of_call),
                      KERNEL_LABEL);
    charge_kernel(thread, outside);
    pass_missed(thread, missed, cpu_ns);
}

void charges_catch_up(void *argument)
{
    struct thread *thread = argument;
    thread->sampler->was_slow = pace_after_resume(&thread->sampler->pace);
    charges_mark_now(thread);
}

void charges_settle_call(struct thread *thread, uint64_t call_ticks)
{
    const struct sampler *sampler = thread->sampler;
    int saved_errno = errno;
    thread_enter_profiler(thread);
    uint64_t cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (misses_kernel_time(sampler) && sampler->word == PEEK(clock_word) && !clock_stands())
        divide_missed(thread, cpu_ns, clock_to_ns(call_ticks));
    else
        thread->sample_due_at = UINT64_MAX;
    thread_leave_profiler(thread);
    if (pace_wants_ticks(&sampler->pace) && misses_kernel_time(sampler) && !clock_stands())
        aside_run(charges_catch_up, thread);
    errno = saved_errno;
}

/* The part of a period that was still running goes with the sample before it. */
void charges_stop_source(struct thread *thread)
{
    struct sampler *sampler = thread->sampler;
    uint64_t cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    charges_settle(thread, cpu_ns);
    if (thread->region && misses_kernel_time(sampler)) {
        uint64_t rest = difference(cpu_ns, sampler->cpu_ns);
        charge_unseen(thread, rest, sampler->last_node, UNSAMPLED_LABEL);
        ATOMIC_ADD(plan.sampled_ns, clock_stands() ? 0 : rest);
    }
    source_stop(&sampler->pace.source);
}
