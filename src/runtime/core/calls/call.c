#include "src/runtime/core/calls/call.h"

#include "src/runtime/core/activity.h"
#include "src/runtime/sources/sampler/charges.h"

void (*call_describe_message)(const struct thread *, const struct site *, struct position_row *);

struct site *call_find_site(const struct function *function, uintptr_t return_address,
                            uintptr_t frame)
{
    struct thread *thread = thread_current;
    if (UNLIKELY(thread->call_frame)) {
        if (interruption_is_inner_call(thread, return_address, frame))
            return NULL;
        interruption_begin(thread);
    }
    if (UNLIKELY(PEEK(thread->attention))) {
        if (!(thread = thread_attach()))
            return NULL;
        regions_attend(thread);
    }
    return site_find(thread, function, return_address, frame);
}

void call_start_rarely(struct call *call)
{
    call_start(call);
}

void call_stop_and_finish(struct call *call)
{
    call_stop(call);
    call_finish(call);
}

static void add_to_trace(struct thread *thread, const struct site *site, uint64_t start,
                         uint64_t ticks)
{
    uint64_t end = start ? clock_wall_at(start + ticks) : clock_wall();
    /* Another thread may have resumed the rank, unknown to the trace. */
    if (UNLIKELY(thread->traced_region != site->region->number))
        region_trace_change(thread, clock_now() - ticks);
    trace_add(thread, thread->trace, (struct trace_event){TRACE_CALL, site->number, end, ticks});
}

void call_begin_wait(struct thread *thread)
{
    if (thread->waits_in_call)
        return;
    thread->waits_in_call = true;
    thread->detail_ticks = 0;
    activity_wait_begins(thread);
    counters_set_spinning(thread, true);
}

void call_end_wait(struct thread *thread)
{
    thread->waits_in_call = false;
    thread->detail_ticks = thread->trace ? 0 : clock_from_ns(BLOCKED_FROM_NS);
    counters_set_spinning(thread, false);
    activity_wait_ends(thread);
}

void call_leave_slowly(struct thread *thread, struct site *site, uint64_t start, uint64_t ticks,
                       bool counted)
{
    enum { SHORT_CALLS_TO_FORGET = 4 };
    if (UNLIKELY(start + ticks >= thread->sample_due_at))
        charges_settle_call(thread, ticks);
    if (thread->trace && counted)
        add_to_trace(thread, site, start, ticks);
    if (UNLIKELY(ticks >= counters_long_ticks / 2))
        site->long_waits = activity_is_watched() ? SHORT_CALLS_TO_FORGET : 0;
    else
        site->long_waits -= site->long_waits > 0;
    if (UNLIKELY(thread->waits_in_call))
        call_end_wait(thread);
}
