/* Time that threads spend waiting for each other, by call site and object, under --collect
 * threading. The calls are reported by assembly/blocking_calls.c, and by any source that wraps a
 * runtime with locks of its own. */
#include "src/runtime/core/activity.h"
#include "src/runtime/core/object_table.h"
#include "src/runtime/core/process.h"

/* A call that may have found its object free counts only if it took longer. */
enum { UNCONTENDED_NS = 250 };

struct thread_locks {
    struct object_table waits;
    bool open_may_be_free;
};

extern struct source locks_source;

static struct thread_locks *locks_of(const struct thread *thread)
{
    return source_thread_state(&locks_source, thread);
}

static void call_begins(struct thread *thread, const struct outside_call *call)
{
    struct thread_locks *locks = locks_of(thread);
    if (!(call->function->traits & OUTSIDE_AWAITS_THREAD))
        return;
    locks->open_may_be_free = call->function->traits & OUTSIDE_MAY_BE_FREE;
    object_table_open(&locks->waits, thread, call);
}

static void call_ends(struct thread *thread, uint64_t bytes)
{
    struct thread_locks *locks = locks_of(thread);
    object_table_close(&locks->waits, bytes, locks->open_may_be_free ? UNCONTENDED_NS : 0);
}

/* A thread that is cancelled in a wait never returns from it. */
static void thread_will_end(struct thread *thread)
{
    call_ends(thread, 0);
}

static void add_thread_rows(const struct thread_part *part)
{
    const struct object_table *waits = &locks_of(part->thread)->waits;
    FOR_LIST (entry, waits->entries) {
        struct object_totals totals;
        if (!object_table_read(waits, entry, part, &totals))
            continue;
        struct lock_row row = {.region = part_region_row(part, entry->site->region),
                               ADDRESS_FIELDS(entry->site->address),
                               .object_module = module_row_of(entry->module),
                               .object_offset = entry->object,
                               .calls = totals.calls,
                               .wait_ns = clock_to_ns(totals.ticks),
                               .function = entry->site->function->name};
        snapshot_add_row(part->snapshot, SECTION_LOCKS, &row, (uintptr_t)entry);
    }
}

static void watch(void)
{
    activity_watch(WATCH_TURNS);
}

static bool start(void)
{
    if (settings.collect < COLLECT_THREADING)
        return false;
    watch();
    return true;
}

struct source locks_source = {
    .name = "locks",
    .start = start,
    .thread_bytes = sizeof(struct thread_locks),
    .on.process_was_forked = watch,
    .on.thread_will_end = thread_will_end,
    .on.outside_call_begins = call_begins,
    .on.outside_call_ends = call_ends,
    .on.add_thread_rows = add_thread_rows,
};
