/* A source is one kind of data: samples, counters, OpenMP constructs and so on. It lives in a
 * folder of its own under sources/, and all that the core and the other sources know of it is one
 * descriptor.
 *
 * The core tells the sources what happens through their hooks, and keeps each source's state behind
 * its own in every thread and region. A short MPI call or marker passes no hook, unless its thread
 * is followed. */
#ifndef HPCPROF_RUNTIME_SOURCE_H
#define HPCPROF_RUNTIME_SOURCE_H

#include "src/format/record.h"
#include "src/runtime/base/kernel.h"

struct outside_call;
struct region;
struct site;
struct snapshot;
struct thread;
struct thread_part;

enum { SOURCES_MAX = 16 };

/* What a thread does while it waits. */
enum wait_kind {
    WAIT_ASLEEP,
    WAIT_SPINNING,
    WAIT_SPINNING_BRIEFLY, /* too briefly, and too often, to be worth a reading */
};

/* All are optional, and are called in the order of the list. Unless a hook says otherwise, `thread`
 * is the calling thread; base/aside.h says what "aside" means. This holds nothing but pointers to
 * functions. */
struct source_hooks {
    /* ---- The process */

    /* The program has started a thread, MPI or a marker, so a source that started cheaply in a
     * minor process may now go on. It comes many times, and in any process. */
    void (*process_proves_real)(struct thread *thread);
    void (*process_joins_mpi)(void);
    /* In the child, which starts without threads. What the parent has measured is to be dropped. */
    void (*process_was_forked)(void);
    /* The edges of the measured span; the clock stands. MPI_Init begins it a second time. Any
     * thread may end it. */
    void (*span_begins)(struct thread *main_thread, bool is_first);
    void (*span_ends)(struct thread *main_thread);
    /* Collection has paused or resumed, just after a reading. `thread` is NULL if the caller has
     * no tables. */
    void (*switch_flipped)(struct thread *thread, bool is_paused);
    /* A time to look at the process from outside its threads: whenever the keeper wakes, and before
     * the span ends. It is called aside. */
    void (*survey)(void);

    /* ---- A thread. The tables of one that has ended may be used again by a later one. */

    /* Once for each set of tables, on any thread, before others can see them. */
    void (*thread_created)(struct thread *thread);
    /* It is called aside; `programs_mask` is what the program itself blocks. */
    void (*thread_starts)(struct thread *thread, kernel_mask programs_mask);
    /* Before and after its regions are closed. */
    void (*thread_will_end)(struct thread *thread);
    void (*thread_has_ended)(struct thread *thread);
    /* See reading.h. */
    void (*reading)(struct thread *thread, uint64_t cpu_ns);
    /* An MPI call has ended after thread->alarm_at. It is still the open call. */
    void (*call_passed_alarm)(struct thread *thread, uint64_t call_ticks);

    /* ---- Regions. Instances that take the fast path pass unseen; see `until_reading`. */

    /* Once for each path. A root is made with the tables, and so on any thread. */
    void (*region_created)(struct thread *thread, struct region *region);
    /* The parent is still the open region. A source that must see the end sets `wants_end`. */
    void (*region_will_open)(struct thread *thread, struct region *region, bool *wants_end);
    void (*region_will_close)(struct thread *thread, struct region *region, uint64_t now);

    /* ---- Waiting; see activity.h */

    void (*wait_begins)(struct thread *thread, enum wait_kind kind);
    void (*wait_ends)(struct thread *thread, enum wait_kind kind);

    /* ---- Calls outside MPI; see outside_calls.h */

    void (*outside_call_begins)(struct thread *thread, const struct outside_call *call);
    void (*outside_call_ends)(struct thread *thread, uint64_t bytes);

    /* ---- Every single event, on a thread where a source has set `is_followed` */

    void (*call_ended)(struct thread *thread, const struct site *site, uint64_t start,
                       uint64_t ticks);
    void (*region_changed)(struct thread *thread, uint64_t now);
    /* `region` is this thread's row of that name, whichever thread began the interval. */
    void (*overlap_ended)(struct thread *thread, const struct region *region, uint64_t ticks);
    void (*instant_marked)(struct thread *thread, const struct region *region);

    /* ---- Records, in this order. Any thread may call these, from a signal handler too, while the
     * others run on; so they read with PEEK and ACQUIRE, and never call malloc. */

    /* A record is about to be written: a source with files of its own brings them up to date. */
    void (*flush)(void);
    /* `calls` and `time_ns` are those of the site's calls that have returned. */
    void (*add_site_rows)(const struct thread_part *part, const struct site *site, size_t site_row,
                          uint64_t calls, uint64_t time_ns);
    void (*add_thread_rows)(const struct thread_part *part);
    void (*describe_process)(struct process_row *row);
    void (*add_process_rows)(struct snapshot *snapshot);
    /* The record is whole, and will be written once the ring buffer has had its turn. */
    void (*finish_record)(struct record *record);
    /* The ring buffer's window has moved on by a step. */
    void (*ring_stepped)(void);
};

struct source {
    const char *name; /* for whoever reads or debugs the list */
    /* Called once, before any thread is attached. Returns whether the source takes part in this
     * run; if not, it gets no state and no hook is called. Without one, it always does. */
    bool (*start)(void);
    size_t thread_bytes, region_bytes; /* of its state, which starts zeroed */
    struct source_hooks on;

    size_t thread_offset, region_offset; /* set by the core; 0 unless it takes part */
};

extern struct active_sources {
    size_t thread_bytes, region_bytes; /* the core's own and all the states */
    /* Not one for each source: listeners[n] holds the nth function of each hook, whichever source
     * it is from. So the loop over a hook passes no source that lacks it. */
    struct source_hooks listeners[SOURCES_MAX + 1];
} active_sources __attribute__((visibility("hidden")));

void sources_start(struct source *const list[], size_t count);

/* Calls that hook of every source that has it. */
#define TELL_SOURCES(hook, ...)                                                              \
    do {                                                                                     \
        for (const struct source_hooks *listener = active_sources.listeners; listener->hook; \
             listener++)                                                                     \
            listener->hook(__VA_ARGS__);                                                     \
    } while (0)

HOT_INLINE bool source_takes_part(const struct source *source)
{
    return source->thread_offset != 0;
}

/* Only for an attached thread and a source that takes part. In a hook both are given. */
HOT_INLINE void *source_thread_state(const struct source *source, const struct thread *thread)
{
    return (char *)thread + source->thread_offset;
}

HOT_INLINE void *source_region_state(const struct source *source, const struct region *region)
{
    return (char *)region + source->region_offset;
}

#endif
