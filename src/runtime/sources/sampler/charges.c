#include "src/runtime/sources/sampler/charges.h"

#include "src/runtime/base/aside.h"
#include "src/runtime/base/os_events.h"
#include "src/runtime/core/span.h"
#include "src/runtime/sources/sampler/plan.h"

/* Of a period, and of an interval that is worth a reading; as divisors. */
enum { SLACK_PART = 16, JUST_AFTER_MARK_PART = 4 };

struct excused charges_excused;

/* After the span, only named regions are still sampled. */
bool charges_are_collected(const struct region *region)
{
    return !clock_stands() && !region->muted && (region->parent || !span_has_ended());
}

bool charges_infer_kernel_time(const struct sampler *sampler)
{
    return sampler->pace.trigger.kind == TRIGGER_PERF && plan.method != SAMPLING_EVENT;
}

uint64_t charges_period_ns(const struct sampler *sampler)
{
    return plan_to_ns(sampler->pace.trigger.period);
}

uint64_t charges_slack_ns(const struct sampler *sampler)
{
    return charges_period_ns(sampler) / SLACK_PART;
}

void charges_expect_sample(struct thread *thread, uint64_t cpu_ns_since_mark)
{
    const struct sampler *sampler = sampler_of(thread);
    if (!charges_infer_kernel_time(sampler)) {
        thread->alarm_at = UINT64_MAX;
        return;
    }
    uint64_t overdue_after_ns = charges_period_ns(sampler) + charges_slack_ns(sampler);
    thread->alarm_at = clock_now() + clock_from_ns(difference(overdue_after_ns, cpu_ns_since_mark));
}

void charges_mark(struct thread *thread, uint64_t cpu_ns)
{
    struct mark *mark = &sampler_of(thread)->mark;
    POKE(mark->cpu_ns, cpu_ns);
    POKE(mark->word, PEEK(clock_word));
    POKE(mark->collected_at, clock_now());
    mark->mpi_ticks = thread->mpi_ticks;
    charges_expect_sample(thread, 0);
}

void charges_mark_now(struct thread *thread)
{
    struct sampler *sampler = sampler_of(thread);
    struct os_tick_times ticks = {0};
    if (sampler->pace.trigger.kind == TRIGGER_TIMER)
        ticks = os_events_tick_times();
    sampler->mark.user_ns = ticks.user_ns;
    sampler->mark.system_ns = ticks.system_ns;
    charges_mark(thread, read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

/* If the switch has moved since the mark, nobody knows how much of the time was collected. Samples
 * of an event other than time carry no time at all. */
static bool may_charge(const struct sampler *sampler, const struct region *region, uint64_t ns)
{
    bool switch_has_moved = sampler->mark.word != PEEK(clock_word);
    return ns > 0 && charges_are_collected(region) && !switch_has_moved &&
           plan.method != SAMPLING_EVENT;
}

/* The innermost region that has been open all the time since the mark. One that opened just after
 * it counts too: it was that opening's reading that set the mark. */
static const struct region *region_open_since_mark(const struct thread *thread)
{
    uint64_t just_after_mark =
        sampler_of(thread)->mark.collected_at + reading_worthwhile_ticks / JUST_AFTER_MARK_PART;
    const struct region *region = thread->region;
    while (region->parent && region->opened_at > just_after_mark)
        region = region->parent;
    return region;
}

void charges_add_to_label(struct thread *thread, uint64_t ns, const char *label)
{
    struct sampler *sampler = sampler_of(thread);
    const struct region *region = region_open_since_mark(thread);
    if (may_charge(sampler, region, ns))
        call_tree_add(&sampler->tree, call_tree_label(&sampler->tree, NULL, label, AS_LEAF), region,
                      (struct sample_weight){.ns = ns});
}

void charges_add_to_path(struct thread *thread, uint64_t ns, const struct call_node *path,
                         const char *label)
{
    struct sampler *sampler = sampler_of(thread);
    if (!path)
        charges_add_to_label(thread, ns, label);
    else if (may_charge(sampler, thread->region, ns))
        call_tree_add(&sampler->tree, path, thread->region, (struct sample_weight){.ns = ns});
}

/* A long silence may also mean that the signals went astray. The kernel's own coarse count says
 * how much of it was the kernel's; the books report the rest. */
static uint64_t confirmed_kernel_ns(struct sampler *sampler, uint64_t silent_ns)
{
    enum { SEVERAL_TICKS_NS = 40000000 };
    if (silent_ns < SEVERAL_TICKS_NS || !charges_infer_kernel_time(sampler))
        return silent_ns;
    uint64_t system_ns = os_events_tick_times().system_ns;
    uint64_t counted_ns = system_ns - sampler->mark.system_ns;
    sampler->mark.system_ns = system_ns;
    return silent_ns > counted_ns + SEVERAL_TICKS_NS ? counted_ns : silent_ns;
}

void charges_add_kernel_time(struct thread *thread, uint64_t silent_ns)
{
    struct sampler *sampler = sampler_of(thread);
    uint64_t ns = confirmed_kernel_ns(sampler, silent_ns);
    bool may_be_mpis = thread->call_frame || thread->mpi_ticks != sampler->mark.mpi_ticks;
    if (may_be_mpis)
        pace_see_kernel_time(&sampler->pace, ns);
    charges_add_to_label(thread, ns, thread->wait_label ? thread->wait_label : KERNEL_LABEL);
}

static void change_trigger(void *argument)
{
    struct thread *thread = argument;
    struct sampler *sampler = sampler_of(thread);
    sampler->was_slow = pace_after_resume(&sampler->pace);
    charges_mark_now(thread);
}

void charges_catch_up(struct thread *thread)
{
    aside_run(change_trigger, thread);
}
