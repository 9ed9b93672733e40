#include "src/runtime/core/switch.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/base/lineage.h"
#include "src/runtime/base/marks.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/sources/sampler/sampler.h"

static struct lock lock;
static unsigned holds = HOLD_LIFECYCLE;
static bool was_held, was_free;

static struct switch_row history[ACTORS] = {
    [BY_START_PAUSED].actor = "--start-paused",
    [BY_PCONTROL].actor = "MPI_Pcontrol",
    [BY_ITT].actor = "ITT",
    [BY_RESUME_AFTER].actor = "--resume-after",
    [BY_DURATION].actor = "--duration",
    [BY_COMMAND].actor = "--command",
};

/* The flipping thread reads its counters at the edge, so that they leave the pause out exactly. */
static void flip(bool standing)
{
    struct thread *thread = thread_if_attached();
    if (thread)
        counters_read(thread);
    process_totals_flip(standing);
    clock_set_standing(standing);
    if (thread)
        counters_follow_flip(thread);
    if (!standing)
        sampler_wake();
    if (thread && thread->trace)
        region_trace_change(thread, clock_now());
}

static void note_change(unsigned changed, enum actor actor)
{
    struct switch_row *row = &history[actor];
    bool stops = (changed & ~holds) & HOLD_STOPPED, is_held = changed & ~HOLD_LIFECYCLE;
    BUMP(*(stops ? &row->stops : changed & ~holds ? &row->pauses : &row->resumes), 1);
    if (is_held == (bool)(holds & ~HOLD_LIFECYCLE))
        return;
    mark_add(is_held ? MARK_PAUSE : MARK_RESUME, row->actor);
    /* A child has its own timer, and would never hear that its parent's had run out. */
    lineage_tell_switch(!is_held               ? SWITCH_RESUMED
                        : changed & HOLD_TIMER ? SWITCH_UNTOUCHED
                                               : SWITCH_PAUSED);
}

static void change(unsigned added, unsigned lifted, enum actor actor)
{
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return;
    unsigned changed = (holds | added) & ~lifted;
    if (changed != holds && actor != BY_LIFECYCLE && !(holds & HOLD_STOPPED))
        note_change(changed, actor);
    if (!changed != !holds)
        flip(changed != 0);
    POKE(holds, changed);
    POKE(was_held, was_held || changed & ~HOLD_LIFECYCLE);
    POKE(was_free, was_free || !changed);
    lock_release(&lock);
}

void switch_hold(enum hold hold, enum actor actor)
{
    change(hold, 0, actor);
}

void switch_lift(unsigned lifted, enum actor actor)
{
    change(0, lifted, actor);
}

struct switch_row switch_history(enum actor actor)
{
    const struct switch_row *row = &history[actor];
    return (struct switch_row){PEEK(row->pauses), PEEK(row->resumes), PEEK(row->stops), row->actor};
}

uint64_t switch_process_flags(void)
{
    return (PEEK(was_held) ? PROCESS_LEFT_OUT_TIME : 0) |
           (PEEK(was_held) && !PEEK(was_free) ? PROCESS_NEVER_RESUMED : 0) |
           (PEEK(holds) & ~HOLD_LIFECYCLE ? PROCESS_PAUSED_NOW : 0);
}
