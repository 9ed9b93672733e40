#include "src/runtime/switch.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/counters/process_totals.h"
#include "src/runtime/sampler/sampler.h"
#include "src/runtime/thread.h"

static struct lock lock;
static unsigned holds = HOLD_LIFECYCLE;
static struct switch_history history;

void switch_start(unsigned first_holds)
{
    holds |= first_holds;
    history.holds_used = holds;
}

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
}

static void change(enum hold hold, bool held)
{
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return;
    unsigned changed = held ? holds | hold : holds & ~hold;
    if (changed != holds && hold == HOLD_PROGRAM)
        BUMP(*(held ? &history.pauses : &history.resumes), 1);
    if (!changed != !holds)
        flip(changed != 0);
    holds = changed;
    POKE(history.holds_used, history.holds_used | holds);
    lock_release(&lock);
}

void switch_hold(enum hold hold)
{
    change(hold, true);
}

void switch_lift(enum hold hold)
{
    change(hold, false);
}

struct switch_history switch_history(void)
{
    return (struct switch_history){PEEK(history.pauses), PEEK(history.resumes),
                                   PEEK(history.holds_used)};
}
