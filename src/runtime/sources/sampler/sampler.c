#include "src/runtime/sources/sampler/sampler.h"

#include "src/runtime/base/aside.h"
#include "src/runtime/base/kernel.h"
#include "src/runtime/base/signals/actions.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/plan.h"

static bool span_ended;

bool sampler_collects(const struct region *region)
{
    return !clock_stands() && !region->muted && (region->parent || !PEEK(span_ended));
}

static void switch_blocked(void *argument)
{
    struct thread *thread = argument;
    struct sampler *sampler = thread->sampler;
    charges_stop_source(thread);
    POKE(sampler->blocked, !sampler->blocked || !pace_unblock(&sampler->pace));
    sampler->was_slow = true;
    charges_mark_now(thread);
    if (sampler->blocked)
        sampler_take_back_signal(thread);
}

void sampler_set_blocked(struct thread *thread, bool blocked)
{
    const struct sampler *sampler = thread->sampler;
    if (sampler && sampler->blocked != blocked && !thread->in_profiler && !aside_is_running() &&
        process_is_caller())
        aside_run(switch_blocked, thread);
}

bool sampler_is_blocked(const struct thread *thread)
{
    return !thread->sampler || thread->sampler->blocked;
}

bool sampler_take_back_signal(struct thread *thread)
{
    siginfo_t info = {0};
    if (!thread->sampler || !kernel_take_pending(SAMPLE_SIGNAL, &info))
        return false;
    if (source_of_signal(&info) != SOURCE_NONE)
        return true;
    kernel_send_to_self(SAMPLE_SIGNAL, &info);
    return false;
}

void sampler_start(void)
{
    if (settings.collect != COLLECT_COUNTING)
        plan_choose();
    if (plan.method == SAMPLING_OFF)
        return;
    modules_refresh();
    stacks_start();
    actions_intercept(SAMPLE_SIGNAL, charges_on_signal);
}

bool sampler_is_on(void)
{
    return plan.method != SAMPLING_OFF;
}

void sampler_start_in_child(void)
{
    charges_excused = (struct excused){0};
    span_ended = false;
    plan_restart();
}

struct call_tree *sampler_tree_to_fill(struct thread *thread)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler && (sampler = arena_take(&thread->arena, sizeof *sampler))) {
        call_tree_init(&sampler->tree);
        PUBLISH(thread->sampler, sampler);
    }
    return sampler ? &sampler->tree : NULL;
}

void sampler_attach(struct thread *thread, bool is_blocked)
{
    enum { THREAD_START_MAX_NS = 2000000 };
    thread->sample_due_at = UINT64_MAX;
    if (plan.method == SAMPLING_OFF || !sampler_tree_to_fill(thread))
        return;
    struct sampler *sampler = thread->sampler;
    sampler->last_node = NULL;
    POKE(sampler->cpu_ns, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    POKE(sampler->blocked, !pace_start(&sampler->pace, thread->tid, is_blocked));
    charges_mark_now(thread);
    /* What a new thread has used so far went on its start, most of it ours. */
    if (thread->number > 0 && sampler->cpu_ns < THREAD_START_MAX_NS)
        ATOMIC_ADD(charges_excused.cpu_ns, sampler->cpu_ns);
}

void sampler_detach(struct thread *thread)
{
    if (!thread->sampler)
        return;
    charges_stop_source(thread);
    source_close(&thread->sampler->pace.source);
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
    POKE(charges_excused.cpu_ns, 0);
    plan_restart();
    sampler->pace.timer_samples_left = 0;
    thread_leave_profiler(thread);
}

void sampler_wake(void)
{
    struct thread *thread = thread_current;
    struct sampler *sampler = thread->sampler;
    if (!sampler)
        return;
    if (!sampler->blocked && pace_is_behind(&sampler->pace))
        aside_run(charges_catch_up, thread);
    POKE(sampler->word, PEEK(clock_word));
}

void sampler_end_span(void)
{
    POKE(span_ended, true);
}

void sampler_describe(struct process_row *row)
{
    row->sampling = plan.method;
    row->samples_dropped = PEEK(charges_excused.samples);
    row->sample_event = plan.method == SAMPLING_EVENT ? settings.sample_event : NULL;
}

const struct call_tree *sampler_tree(const struct thread *thread)
{
    const struct sampler *sampler = ACQUIRE(thread->sampler);
    return sampler ? &sampler->tree : NULL;
}

static uint64_t cpu_ns_since_mark(const struct thread *thread, bool if_blocked)
{
    const struct sampler *sampler = ACQUIRE(thread->sampler);
    pid_t tid = ACQUIRE(thread->tid);
    if (!sampler || !tid || PEEK(sampler->blocked) != if_blocked)
        return 0;
    uint64_t cpu_ns = difference(os_events_cpu_ns_of(tid), PEEK(sampler->cpu_ns));
    return SMALLER(cpu_ns, clock_to_ns(difference(clock_now(), PEEK(sampler->collected_at))));
}

uint64_t sampler_unsampled_ns(const struct thread *thread)
{
    return thread == thread_current ? 0 : cpu_ns_since_mark(thread, true);
}

uint64_t sampler_excused_ns(void)
{
    uint64_t ns = PEEK(charges_excused.cpu_ns),
             longest_ns = 2 * LARGER(plan_period_ns(), STEADY_PERIOD_NS);
    FOR_LIST (thread, threads) {
        uint64_t pending_ns = cpu_ns_since_mark(thread, false);
        ns += SMALLER(pending_ns, longest_ns);
    }
    return ns;
}
