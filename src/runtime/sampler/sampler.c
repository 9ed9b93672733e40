#include "src/runtime/sampler/sampler.h"

#include <errno.h>

#include "src/runtime/calls/interruptions.h"
#include "src/runtime/process.h"
#include "src/runtime/regions/regions.h"
#include "src/runtime/sampler/plan.h"
#include "src/runtime/sampler/stacks.h"
#include "src/runtime/signals.h"

enum {
    JITTER_FROM_NS = 500000,
    JITTER_EVERY = 4, /* samples; setting a period costs half as much as a sample */
};

struct sampler {
    struct source source;
    bool blocked, dormant;
    uint64_t signals, quiet_signals;
    /* At the last sample or settlement. */
    uint64_t cpu_ns, word, collected_at, mpi_ticks, user_ns, system_ns;
    uint64_t random;
    struct call_tree tree;
    struct unwinder unwinder;
};

static uint64_t dropped;
static bool span_ended;

/* Long periods vary, so that they cannot fall into step with the program's own loops. A sample
 * that was slow to take starts the period afresh, so that the program always gets on. */
static void adapt_period(struct sampler *sampler, uint64_t handler_ns)
{
    uint64_t ns = plan_period_ns(), period = plan_to_period(ns);
    bool jitters = !plan.fixed_ns && ns >= JITTER_FROM_NS;
    if (jitters && sampler->signals++ % JITTER_EVERY == 0)
        source_set_period(&sampler->source,
                          plan_to_period(ns * 3 / 4 + next_random(&sampler->random) % (ns / 2)));
    else if (handler_ns > ns / 2 || (!jitters && (period >= sampler->source.period * 5 / 4 ||
                                                  period < sampler->source.period)))
        source_set_period(&sampler->source, period);
}

static bool collects(const struct region *region)
{
    return !clock_stands() && !region->muted && (region->parent || !PEEK(span_ended));
}

static void mark_time(struct thread *thread, uint64_t cpu_ns)
{
    struct sampler *sampler = thread->sampler;
    POKE(sampler->cpu_ns, cpu_ns);
    POKE(sampler->word, PEEK(clock_word));
    POKE(sampler->collected_at, clock_now());
    sampler->mpi_ticks = thread->mpi_ticks;
}

/* Charges time whose stack is unknown to the innermost region that was open throughout. `node` is
 * that of a sample taken just now, or NULL. */
static void charge_unseen(struct thread *thread, uint64_t ns, const struct call_node *node)
{
    struct sampler *sampler = thread->sampler;
    const struct region *region = thread->region;
    while (region->parent && region->opened_at > sampler->collected_at + counters_long_ticks / 4)
        region = region->parent;
    if (!ns || !collects(region) || sampler->word != PEEK(clock_word) ||
        plan.method == SAMPLING_EVENT)
        return;
    uint64_t mpi_ticks = thread->mpi_ticks - sampler->mpi_ticks;
    if (thread->call_frame)
        mpi_ticks += difference(clock_now(), thread->call_start);
    bool unsampled = sampler->blocked ||
                     (ns > 4 * (uint64_t)STEADY_PERIOD_NS && !source_is_alive(&sampler->source));
    bool in_mpi = !unsampled && thread->call_site && clock_sum_to_ns(mpi_ticks) > ns / 2 &&
                  2 * mpi_ticks > clock_now() - sampler->collected_at;
    if (!in_mpi || !node || !thread->call_frame)
        node = call_tree_child(&sampler->tree, NULL, (struct code_address){0},
                               unsampled                   ? UNSAMPLED_LABEL
                               : in_mpi                    ? thread->call_site->function->name
                               : thread->openmp.is_waiting ? OPENMP_WAIT_LABEL
                                                           : KERNEL_LABEL,
                               true);
    call_tree_add(&sampler->tree, node, region, (struct sample_weight){.ns = ns});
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

static struct shares divide_time(struct thread *thread, uint64_t cpu_ns)
{
    struct sampler *sampler = thread->sampler;
    uint64_t elapsed = difference(cpu_ns, sampler->cpu_ns), period = sampler->source.period;
    if (sampler->source.kind == SOURCE_TIMER) {
        struct os_tick_times ticks = os_events_tick_times();
        struct shares shares = {ticks.user_ns - sampler->user_ns,
                                ticks.system_ns - sampler->system_ns};
        sampler->user_ns = ticks.user_ns;
        sampler->system_ns = ticks.system_ns;
        return shares;
    }
    if (plan.method == SAMPLING_EVENT)
        return (struct shares){0, 0};
    period = plan_to_ns(period);
    if (plan.method == SAMPLING_CYCLES && elapsed < 4 * period)
        return (struct shares){elapsed, 0};
    return divide_periods(elapsed, period);
}

static void take_sample(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = thread->sampler;
    uint64_t started = clock_wall(), cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct shares shares = divide_time(thread, cpu_ns);
    const struct call_node *node = NULL;
    if (collects(thread->region) && (shares.own_ns || plan.method == SAMPLING_EVENT)) {
        unwind(&sampler->unwinder, context);
        interruption_check_sample(thread, &sampler->unwinder);
        node = stacks_find_node(&sampler->tree, &sampler->unwinder, thread);
        uint64_t events_seen = plan.method == SAMPLING_CLOCK || plan.method == SAMPLING_TIMER
                                   ? 0
                                   : sampler->source.period;
        call_tree_add(&sampler->tree, node, thread->region,
                      (struct sample_weight){1, shares.own_ns, events_seen});
        if (!node)
            ATOMIC_ADD(dropped, 1);
    }
    /* A timer's signal comes as the system call returns, so the open region is the right one. */
    if (sampler->source.kind == SOURCE_TIMER)
        POKE(sampler->collected_at, LARGER(sampler->collected_at, thread->region->opened_at));
    charge_unseen(thread, shares.kernel_ns, node);
    if (!clock_stands())
        ATOMIC_ADD(plan.sampled_ns, shares.own_ns + shares.kernel_ns - shares.delivery_ns);

    uint64_t handler_ns = clock_to_ns(clock_wall() - started);
    adapt_period(sampler, handler_ns);
    mark_time(thread,
              handler_ns > FIRST_PERIOD_NS / 4 ? read_clock_ns(CLOCK_THREAD_CPUTIME_ID) : cpu_ns);
}

static void wake(struct sampler *sampler)
{
    if (__atomic_exchange_n(&sampler->dormant, false, __ATOMIC_SEQ_CST) && !PEEK(sampler->blocked))
        source_switch(&sampler->source, true);
}

/* A long pause turns the source off; turning it off for every pause would make short ones dear. */
static void doze_if_paused(struct sampler *sampler)
{
    enum { SIGNALS_BEFORE_DOZING = 3 };
    sampler->quiet_signals = clock_stands() ? sampler->quiet_signals + 1 : 0;
    if (sampler->quiet_signals < SIGNALS_BEFORE_DOZING)
        return;
    source_switch(&sampler->source, false);
    __atomic_store_n(&sampler->dormant, true, __ATOMIC_SEQ_CST);
    if (!(__atomic_load_n(&clock_word, __ATOMIC_SEQ_CST) & CLOCK_STANDS))
        wake(sampler);
}

static bool on_signal(int number, siginfo_t *info, void *context)
{
    if (!source_sent(info))
        return false;
    struct thread *thread = thread_current;
    struct sampler *sampler = thread->sampler;
    if (!sampler || sampler->source.kind == SOURCE_NONE || !thread->region)
        return true;
    int saved_errno = errno;
    if (thread->in_profiler) {
        if (sampler->source.kind == SOURCE_PERF && plan.method == SAMPLING_CLOCK)
            BUMP(sampler->cpu_ns, sampler->source.period);
        ATOMIC_ADD(dropped, !clock_stands());
    } else {
        take_sample(thread, context);
        doze_if_paused(sampler);
    }
    errno = saved_errno;
    return true;
}

void sampler_settle(struct thread *thread, uint64_t cpu_ns)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler || !thread->region)
        return;
    uint64_t elapsed = difference(cpu_ns, sampler->cpu_ns), period = sampler->source.period;
    if (sampler->blocked || sampler->word != PEEK(clock_word) || clock_stands()) {
        charge_unseen(thread, sampler->blocked ? elapsed : 0, NULL);
        mark_time(thread, cpu_ns);
    } else if (plan.method == SAMPLING_CLOCK && sampler->source.kind == SOURCE_PERF) {
        uint64_t missed_ns = difference(elapsed, period / 16) / period * period;
        charge_unseen(thread, missed_ns, NULL);
        ATOMIC_ADD(plan.sampled_ns, missed_ns);
        mark_time(thread, sampler->cpu_ns + missed_ns);
    }
}

static void mark_now(struct thread *thread)
{
    struct os_tick_times ticks = thread->sampler->source.kind == SOURCE_TIMER
                                     ? os_events_tick_times()
                                     : (struct os_tick_times){0};
    thread->sampler->user_ns = ticks.user_ns;
    thread->sampler->system_ns = ticks.system_ns;
    mark_time(thread, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

void sampler_set_blocked(struct thread *thread, bool blocked)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler || sampler->blocked == blocked || thread->in_profiler || !process_is_caller())
        return;
    thread_enter_profiler(thread);
    if (blocked)
        source_switch(&sampler->source, false);
    sampler_settle(thread, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    POKE(sampler->blocked, blocked);
    mark_now(thread);
    if (!blocked)
        source_switch(&sampler->source, true);
    thread_leave_profiler(thread);
}

void sampler_start(void)
{
    if (settings.collect != COLLECT_COUNTING)
        plan_choose();
    if (plan.method == SAMPLING_OFF)
        return;
    modules_refresh();
    stacks_start();
    signals_intercept(SAMPLE_SIGNAL, on_signal);
}

void sampler_attach(struct thread *thread)
{
    if (plan.method == SAMPLING_OFF)
        return;
    struct sampler *sampler = thread->sampler;
    if (!sampler && (sampler = arena_take(&thread->arena, sizeof *sampler)))
        call_tree_init(&sampler->tree);
    if (!sampler)
        return;
    struct perf_event own = plan.event;
    own.period = plan_to_period(plan_period_ns());
    bool is_open =
        plan.method != SAMPLING_TIMER && source_open_perf(&sampler->source, own, thread->tid);
    /* A timer that is due at once fires on every tick of the kernel's. */
    if (!is_open && plan.method != SAMPLING_EVENT && perf_timer_is_safe())
        is_open = source_open_timer(&sampler->source, LARGER(plan.fixed_ns, 1), thread->tid);
    sampler->random = clock_wall() | 1;
    POKE(sampler->dormant, false);
    POKE(sampler->blocked, !is_open || signals_is_blocked(SAMPLE_SIGNAL));
    PUBLISH(thread->sampler, sampler);
    mark_now(thread);
    source_switch(&sampler->source, !sampler->blocked);
    if (thread->number == 0 && plan.method == SAMPLING_CLOCK)
        POKE(plan.delivery_ns, source_delivery_ns(&sampler->source));
}

void sampler_detach(struct thread *thread)
{
    if (thread->sampler)
        source_close(&thread->sampler->source);
}

void sampler_restart(struct thread *thread)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler)
        return;
    thread_enter_profiler(thread);
    modules_refresh();
    FOR_LIST (cell, sampler->tree.cells)
        if (!cell->region->parent) {
            POKE(cell->weight.samples, 0);
            POKE(cell->weight.ns, 0);
            POKE(cell->weight.events, 0);
        }
    POKE(plan.sampled_ns, 0);
    source_set_period(&sampler->source, plan_to_period(plan_period_ns()));
    thread_leave_profiler(thread);
}

void sampler_wake(void)
{
    __atomic_fetch_add(&clock_word, 0, __ATOMIC_SEQ_CST); /* a fence that TSan understands */
    FOR_LIST (thread, threads) {
        struct sampler *sampler = ACQUIRE(thread->sampler);
        if (sampler && PEEK(sampler->dormant))
            wake(sampler);
    }
    struct thread *self = thread_current;
    if (self->sampler)
        POKE(self->sampler->word, PEEK(clock_word));
}

void sampler_end_span(void)
{
    POKE(span_ended, true);
}

void sampler_abandon(void)
{
    FOR_LIST (thread, threads)
        if (thread->sampler && thread->sampler->source.kind == SOURCE_PERF)
            source_close(&thread->sampler->source);
}

void sampler_describe(struct process_row *row)
{
    row->sampling = plan.method;
    row->samples_dropped = PEEK(dropped);
    row->sample_event = plan.method == SAMPLING_EVENT ? settings.sample_event : NULL;
}

const struct call_tree *sampler_tree(const struct thread *thread)
{
    const struct sampler *sampler = ACQUIRE(thread->sampler);
    return sampler ? &sampler->tree : NULL;
}

uint64_t sampler_unsampled_ns(const struct thread *thread)
{
    const struct sampler *sampler = ACQUIRE(thread->sampler);
    pid_t tid = ACQUIRE(thread->tid);
    if (!sampler || !tid || !PEEK(sampler->blocked) || thread == thread_current)
        return 0;
    uint64_t cpu_ns = difference(os_events_cpu_ns_of(tid), PEEK(sampler->cpu_ns));
    return SMALLER(cpu_ns, clock_to_ns(difference(clock_now(), PEEK(sampler->collected_at))));
}
