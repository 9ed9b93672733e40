#include "src/runtime/core/activity.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/thread.h"

enum { BUSY_MAX = 1024 };

static struct lock lock;
static uint64_t ticks_with[BUSY_MAX + 1], changed_at;
static size_t busy;
static bool frozen;

static bool counts_threads(void)
{
    return settings.collect >= COLLECT_THREADING;
}

bool activity_is_watched(void)
{
    return counts_threads() || events_of_work;
}

static void advance(void)
{
    uint64_t now = clock_now();
    ticks_with[SMALLER(busy, BUSY_MAX)] +=
        changed_at && !PEEK(frozen) ? difference(now, changed_at) : 0;
    changed_at = LARGER(now, changed_at);
}

static void change_busy(int change)
{
    if (!counts_threads() || !lock_take_within(&lock, NS_PER_SECOND))
        return;
    advance();
    busy += (size_t)change;
    lock_release(&lock);
}

void activity_thread_starts(struct thread *thread)
{
    thread->waits = 0;
    change_busy(1);
}

void activity_thread_ends(struct thread *thread)
{
    change_busy(thread->waits ? 0 : -1);
}

void activity_wait_begins(struct thread *thread)
{
    if (thread->waits++ == 0)
        change_busy(-1);
}

void activity_wait_ends(struct thread *thread)
{
    if (--thread->waits == 0)
        change_busy(1);
}

void activity_restart(void)
{
    lock_take(&lock);
    advance();
    memset(ticks_with, 0, counts_threads() ? sizeof ticks_with : 0);
    lock_release(&lock);
}

void activity_forget_in_child(void)
{
    busy = 0;
    frozen = false;
}

void activity_freeze(void)
{
    change_busy(0);
    POKE(frozen, true);
}

void activity_add_rows(struct snapshot *snapshot)
{
    if (!counts_threads() || !lock_take_within(&lock, NS_PER_SECOND / 10))
        return;
    advance();
    for (size_t count = 0; count <= BUSY_MAX; count++)
        if (ticks_with[count])
            snapshot_add_row(snapshot, SECTION_CONCURRENCY,
                             &(struct concurrency_row){count, clock_to_ns(ticks_with[count])},
                             count + 1);
    lock_release(&lock);
}
