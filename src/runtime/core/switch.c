#include "src/runtime/core/switch.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/base/lineage.h"
#include "src/runtime/base/marks.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/reading.h"
#include "src/runtime/core/thread.h"

static struct {
    struct lock lock;
    unsigned holds;
    bool was_paused, was_collecting; /* at any time */
    struct switch_row history[ACTORS];
} state = {
    .holds = HOLD_LIFECYCLE,
    .history =
        {
            [BY_START_PAUSED].actor = "--start-paused",
            [BY_PCONTROL].actor = "MPI_Pcontrol",
            [BY_ITT].actor = "ITT",
            [BY_RESUME_AFTER].actor = "--resume-after",
            [BY_DURATION].actor = "--duration",
            [BY_COMMAND].actor = "--command",
        },
};

/* Users see a pause in any hold but our own. */
static bool is_pause(unsigned holds)
{
    return holds & ~HOLD_LIFECYCLE;
}

/* The flipping thread takes a reading at the edge, so that it leaves the pause out exactly. */
static void flip(bool standing)
{
    struct thread *thread = thread_if_attached();
    if (thread)
        reading_take(thread);
    process_totals_flip(standing);
    clock_set_standing(standing);
    TELL_SOURCES(switch_flipped, thread, standing);
}

/* A child has its own timer, and would never hear that its parent's had run out. */
static enum parents_switch switch_for_children(unsigned holds)
{
    if (!is_pause(holds))
        return SWITCH_RESUMED;
    return holds & HOLD_TIMER ? SWITCH_UNTOUCHED : SWITCH_PAUSED;
}

static void note_change(unsigned before, unsigned after, enum actor actor)
{
    struct switch_row *row = &state.history[actor];
    unsigned added = after & ~before;
    if (added & HOLD_STOPPED)
        BUMP(row->stops, 1);
    else if (added)
        BUMP(row->pauses, 1);
    else
        BUMP(row->resumes, 1);
    if (is_pause(after) == is_pause(before))
        return;
    mark_add(is_pause(after) ? MARK_PAUSE : MARK_RESUME, row->actor);
    lineage_tell_switch(switch_for_children(after));
}

static void change(unsigned added, unsigned lifted, enum actor actor)
{
    if (!lock_take_within(&state.lock, NS_PER_SECOND))
        return;
    unsigned before = state.holds, after = (before | added) & ~lifted;
    bool stood = before != 0, stands = after != 0;
    if (after != before && actor != BY_LIFECYCLE && !(before & HOLD_STOPPED))
        note_change(before, after, actor);
    if (stands != stood)
        flip(stands);
    POKE(state.holds, after);
    if (is_pause(after))
        POKE(state.was_paused, true);
    if (!stands)
        POKE(state.was_collecting, true);
    lock_release(&state.lock);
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
    const struct switch_row *row = &state.history[actor];
    return (struct switch_row){.pauses = PEEK(row->pauses),
                               .resumes = PEEK(row->resumes),
                               .stops = PEEK(row->stops),
                               .actor = row->actor};
}

uint64_t switch_process_flags(void)
{
    uint64_t flags = 0;
    if (PEEK(state.was_paused))
        flags |= PROCESS_LEFT_OUT_TIME;
    if (PEEK(state.was_paused) && !PEEK(state.was_collecting))
        flags |= PROCESS_NEVER_RESUMED;
    if (is_pause(PEEK(state.holds)))
        flags |= PROCESS_PAUSED_NOW;
    return flags;
}
