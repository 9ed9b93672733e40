/* How long the process has had 0, 1, 2... threads busy, under --collect threading. A thread is busy
 * from its start to its end, except in the waits that activity.h hears of. */
#include "src/runtime/base/clock.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/snapshot.h"

/* More busy threads count as this many. */
enum { BUSY_MAX = 1024 };

struct thread_waits {
    unsigned depth; /* how many waits it is in */
};

static struct {
    struct lock lock;
    size_t busy;
    uint64_t counted_until; /* 0 before the first thread */
    bool is_frozen;         /* the span has ended */
    uint64_t ticks_with[BUSY_MAX + 1];
} histogram;

extern struct source concurrency_source;

static struct thread_waits *waits_of(const struct thread *thread)
{
    return source_thread_state(&concurrency_source, thread);
}

/* Call it with the lock. */
static void count_until_now(void)
{
    uint64_t now = clock_now();
    if (histogram.counted_until && !PEEK(histogram.is_frozen))
        histogram.ticks_with[SMALLER(histogram.busy, BUSY_MAX)] +=
            difference(now, histogram.counted_until);
    histogram.counted_until = LARGER(now, histogram.counted_until);
}

static void change_busy(int change)
{
    if (!lock_take_within(&histogram.lock, NS_PER_SECOND))
        return;
    count_until_now();
    histogram.busy += (size_t)change;
    lock_release(&histogram.lock);
}

static void thread_starts(struct thread *thread, kernel_mask programs_mask)
{
    waits_of(thread)->depth = 0;
    change_busy(1);
}

static void thread_will_end(struct thread *thread)
{
    if (waits_of(thread)->depth == 0)
        change_busy(-1);
}

static void wait_begins(struct thread *thread, enum wait_kind kind)
{
    if (waits_of(thread)->depth++ == 0)
        change_busy(-1);
}

static void wait_ends(struct thread *thread, enum wait_kind kind)
{
    if (--waits_of(thread)->depth == 0)
        change_busy(1);
}

static void span_begins(struct thread *main_thread, bool is_first)
{
    lock_take(&histogram.lock);
    count_until_now();
    memset(histogram.ticks_with, 0, sizeof histogram.ticks_with);
    lock_release(&histogram.lock);
}

static void span_ends(struct thread *main_thread)
{
    change_busy(0);
    POKE(histogram.is_frozen, true);
}

/* So that reports can tell empty tables from ones that were not measured. */
static void describe_process(struct process_row *row)
{
    row->flags |= PROCESS_WATCHED_THREADING;
}

static void add_process_rows(struct snapshot *snapshot)
{
    if (!lock_take_within(&histogram.lock, NS_PER_SECOND / 10))
        return;
    count_until_now();
    for (size_t busy = 0; busy <= BUSY_MAX; busy++) {
        uint64_t ticks = histogram.ticks_with[busy];
        struct concurrency_row row = {.threads = busy, .time_ns = clock_to_ns(ticks)};
        if (ticks)
            snapshot_add_row(snapshot, SECTION_CONCURRENCY, &row, busy + 1);
    }
    lock_release(&histogram.lock);
}

static void process_was_forked(void)
{
    histogram.busy = 0;
    histogram.is_frozen = false;
    activity_watch(WATCH_SPINNING | WATCH_TURNS);
}

static bool start(void)
{
    if (settings.collect < COLLECT_THREADING)
        return false;
    activity_watch(WATCH_SPINNING | WATCH_TURNS);
    return true;
}

struct source concurrency_source = {
    .name = "concurrency",
    .start = start,
    .thread_bytes = sizeof(struct thread_waits),
    .on.process_was_forked = process_was_forked,
    .on.span_begins = span_begins,
    .on.span_ends = span_ends,
    .on.thread_starts = thread_starts,
    .on.thread_will_end = thread_will_end,
    .on.wait_begins = wait_begins,
    .on.wait_ends = wait_ends,
    .on.describe_process = describe_process,
    .on.add_process_rows = add_process_rows,
};
