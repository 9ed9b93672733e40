#include "src/runtime/sources/counters/counters.h"

#include "src/runtime/base/host.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/threads.h"

struct counting counting;

static void choose_events(void)
{
    events_choose();
    counting.reads_every_instance = settings.events || settings.collect == COLLECT_COUNTING;
    if (events.of_work)
        activity_watch(WATCH_SPINNING);
}

/* Loading PAPI would cost a script's small step more than its own work, so a minor process starts
 * with the operating system's events alone. */
static bool start(void)
{
    counting.has_chosen_events = !process_is_minor();
    if (counting.has_chosen_events)
        choose_events();
    return true;
}

/* Events can be added only while there is one thread, and it has only its root. */
static void start_late(struct thread *thread)
{
    if (PEEK(counting.has_chosen_events))
        return;
    POKE(counting.has_chosen_events, true);
    bool is_alone = !threads_may_be_several() && !thread->next;
    if (!is_alone || thread->regions != thread->root || host_is_script_runner())
        return;
    reading_take(thread);
    thread_enter_profiler(thread);
    choose_events();
    reading_worthwhile_ticks = 0; /* to be measured again, with these events */
    counters_begin_thread(thread);
    struct region_counters *root = counters_of_region(thread->root);
    POKE(root->inexact, root->inexact | PAPI_EVENTS);
    thread_leave_profiler(thread);
}

static void process_was_forked(void)
{
    counting.has_chosen_events = true;
    events_forget_in_child();
}

static void switch_flipped(struct thread *thread, bool is_paused)
{
    if (thread)
        counters_mark_time(thread);
}

static void thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    counters_begin_thread(thread);
}

static void thread_has_ended(struct thread *thread)
{
    events_close(&counters_of_thread(thread)->sets);
}

static void set_spinning(struct thread *thread, bool is_spinning)
{
    struct thread_counters *counters = counters_of_thread(thread);
    if (is_spinning == counters->is_spinning)
        return;
    reading_take(thread);
    POKE(counters->is_spinning, is_spinning);
}

/* A brief spin counts as work. It may be the thread's last for a long time, though, and no other
 * thread can read its events, so one that has not been read for long is read now. */
static void wait_begins(struct thread *thread, enum wait_kind kind)
{
    if (!events.of_work)
        return;
    if (kind == WAIT_SPINNING)
        set_spinning(thread, true);
    else if (kind == WAIT_SPINNING_BRIEFLY &&
             clock_now() - counters_of_thread(thread)->read_at > reading_worthwhile_ticks)
        reading_take(thread);
}

static void wait_ends(struct thread *thread, enum wait_kind kind)
{
    if (events.of_work && kind != WAIT_ASLEEP)
        set_spinning(thread, false);
}

EXPORTED int PAPI_library_init(int version);

/* A program that opens PAPI after our start would share our copy. */
int PAPI_library_init(int version)
{
    struct thread *thread = thread_if_attached();
    if (thread || owner_is_caller())
        events_give_up_papi(thread ? &counters_of_thread(thread)->sets : NULL);
    int (*next)(int) = dlsym(RTLD_NEXT, "PAPI_library_init");
    if (!next)
        next = next_in_any_module("PAPI_library_init");
    return next ? next(version) : -1;
}

struct source counters_source = {
    .name = "counters",
    .start = start,
    .thread_bytes = sizeof(struct thread_counters),
    .region_bytes = sizeof(struct region_counters),
    .on.process_proves_real = start_late,
    .on.process_was_forked = process_was_forked,
    .on.span_begins = counters_reset_root,
    .on.span_ends = counters_freeze_root,
    .on.switch_flipped = switch_flipped,
    .on.thread_starts = thread_starts,
    .on.thread_has_ended = thread_has_ended,
    .on.reading = counters_take_reading,
    .on.region_created = counters_prepare_region,
    .on.region_will_open = counters_enter,
    .on.region_will_close = counters_leave,
    .on.wait_begins = wait_begins,
    .on.wait_ends = wait_ends,
    .on.add_thread_rows = counters_add_thread_rows,
    .on.add_process_rows = counters_add_event_rows,
};
