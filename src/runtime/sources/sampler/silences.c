#include "src/runtime/sources/sampler/silences.h"

#include <errno.h>

#include "src/runtime/base/clock.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/plan.h"
#include "src/runtime/sources/sampler/stacks.h"

static bool has_collected_since_mark(const struct sampler *sampler)
{
    return sampler->mark.word == PEEK(clock_word) && !clock_stands();
}

/* Whole periods that have passed since the mark without a sample. */
static uint64_t missed_ns(const struct sampler *sampler, uint64_t cpu_ns)
{
    uint64_t overdue_ns = difference(cpu_ns, sampler->mark.cpu_ns + charges_slack_ns(sampler));
    return round_down(overdue_ns, charges_period_ns(sampler));
}

/* Moves the mark over those periods. The one that is still running belongs to the next sample. */
static void pass_missed(struct thread *thread, uint64_t missed, uint64_t cpu_ns)
{
    uint64_t marked_ns = sampler_of(thread)->mark.cpu_ns + missed;
    ATOMIC_ADD(plan.sampled_ns, missed);
    charges_mark(thread, marked_ns);
    charges_expect_sample(thread, difference(cpu_ns, marked_ns));
}

void silences_settle(struct thread *thread, uint64_t cpu_ns)
{
    struct sampler *sampler = sampler_of(thread);
    if (!thread->region)
        return;
    if (sampler->blocked) {
        charges_add_to_label(thread, difference(cpu_ns, sampler->mark.cpu_ns), UNSAMPLED_LABEL);
        charges_mark(thread, cpu_ns);
    } else if (!has_collected_since_mark(sampler)) {
        charges_mark(thread, cpu_ns);
    } else if (plan.method == SAMPLING_CLOCK && charges_infer_kernel_time(sampler)) {
        uint64_t missed = missed_ns(sampler, cpu_ns);
        charges_add_kernel_time(thread, missed);
        pass_missed(thread, missed, cpu_ns);
    }
}

/* The missed samples were due a period apart, and those that fell within the call are the call's.
 */
static void divide_missed(struct thread *thread, uint64_t cpu_ns, uint64_t call_ns)
{
    struct sampler *sampler = sampler_of(thread);
    uint64_t missed = missed_ns(sampler, cpu_ns);
    uint64_t before_call_ns = difference(difference(cpu_ns, sampler->mark.cpu_ns), call_ns);
    uint64_t missed_before =
        SMALLER(missed, round_down(before_call_ns, charges_period_ns(sampler)));
    uint64_t missed_within = missed - missed_before;
    if (missed_within && charges_are_collected(thread->region) && stacks_have_memory(sampler) &&
        getcontext(&sampler->walk->end_of_call) == 0)
        charges_add_to_path(thread, missed_within,
                            stacks_find_path(thread, &sampler->walk->end_of_call), KERNEL_LABEL);
    charges_add_kernel_time(thread, missed_before);
    pass_missed(thread, missed, cpu_ns);
}

void silences_settle_call(struct thread *thread, uint64_t call_ticks)
{
    const struct sampler *sampler = sampler_of(thread);
    int saved_errno = errno;
    thread_enter_profiler(thread);
    uint64_t cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (charges_infer_kernel_time(sampler) && has_collected_since_mark(sampler))
        divide_missed(thread, cpu_ns, clock_to_ns(call_ticks));
    else
        thread->alarm_at = UINT64_MAX;
    thread_leave_profiler(thread);
    if (pace_wants_ticks(&sampler->pace) && charges_infer_kernel_time(sampler) && !clock_stands())
        charges_catch_up(thread);
    errno = saved_errno;
}

/* The part of a period that was still running goes with the sample before it. */
void silences_stop_trigger(struct thread *thread)
{
    struct sampler *sampler = sampler_of(thread);
    uint64_t cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    silences_settle(thread, cpu_ns);
    if (thread->region && charges_infer_kernel_time(sampler)) {
        uint64_t rest_ns = difference(cpu_ns, sampler->mark.cpu_ns);
        charges_add_to_path(thread, rest_ns, sampler->last_node, UNSAMPLED_LABEL);
        if (!clock_stands())
            ATOMIC_ADD(plan.sampled_ns, rest_ns);
    }
    trigger_stop(&sampler->pace.trigger);
}
