#include "src/runtime/core/calls/call.h"

#include "src/runtime/core/activity.h"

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

void call_begin_wait(struct thread *thread)
{
    if (thread->waits_in_call)
        return;
    thread->waits_in_call = true;
    thread->detail_ticks = 0; /* so that the call leaves by the slow way, however short it is */
    activity_wait_begins(thread, WAIT_SPINNING);
}

void call_end_wait(struct thread *thread)
{
    thread->waits_in_call = false;
    thread->detail_ticks = thread_usual_detail_ticks(thread);
    activity_wait_ends(thread, WAIT_SPINNING);
}

/* After one long call, the next few at that site are expected to be waits too. */
static void predict_waits(struct site *site, uint64_t ticks)
{
    enum { SHORT_CALLS_TO_FORGET = 4 };
    if (UNLIKELY(ticks >= reading_worthwhile_ticks / 2))
        site->long_waits = activity_is_watched(WATCH_SPINNING) ? SHORT_CALLS_TO_FORGET : 0;
    else if (site->long_waits > 0)
        site->long_waits--;
}

void call_leave_slowly(struct thread *thread, struct site *site, uint64_t start, uint64_t ticks,
                       bool counted)
{
    if (UNLIKELY(start + ticks >= thread->alarm_at))
        TELL_SOURCES(call_passed_alarm, thread, ticks);
    if (thread->is_followed && counted)
        TELL_SOURCES(call_ended, thread, site, start, ticks);
    predict_waits(site, ticks);
    if (UNLIKELY(thread->waits_in_call))
        call_end_wait(thread);
}
