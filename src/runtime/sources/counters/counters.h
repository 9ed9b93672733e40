/* Attributes event counts to regions. Each thread keeps running totals of what it has collected
 * (thread_totals.c), and a region's count is the difference of those totals across it
 * (region_counts.c). A reading takes about a microsecond, so unless the user asks for exact values,
 * a short region is read on a random subset of its instances, and the rest are estimated from those
 * (count_rows.c). */
#ifndef HPCPROF_RUNTIME_COUNTERS_H
#define HPCPROF_RUNTIME_COUNTERS_H

#include "src/runtime/core/regions.h"
#include "src/runtime/sources/counters/events.h"

#define ALL_EVENTS UINT64_MAX
#define PAPI_EVENTS (ALL_EVENTS << OS_EVENTS)

struct counts {
    uint64_t values[EVENTS_MAX];
    uint64_t inexact; /* a bit for each event */
};

struct thread_counters {
    uint64_t read_at, read_at_wall, read_under_word; /* the clock at the last reading */
    uint64_t random;
    bool is_spinning;               /* so the CPU's events are not collected */
    uint64_t raw[EVENTS_MAX];       /* at the last reading */
    uint64_t collected[EVENTS_MAX]; /* with pauses and muted regions left out */
    struct event_sets sets;
};

struct region_count {
    uint64_t at_start; /* the thread's total when the open instance began */
    uint64_t whole;    /* over the instances that were read for their own sake */
    uint64_t sampled;  /* over those that stand for the unread ones */
};

struct region_counters {
    struct region_count *counts; /* by event; NULL if memory ran out */
    uint64_t whole_ticks, sampled_ticks;
    uint64_t reads, sampled_instances;
    uint64_t inexact; /* a bit for each event */
    bool sampling;    /* it has proved short, so not every instance is read */
    bool frozen;      /* the main thread's root, after the measured span */
};

extern struct counting {
    bool has_chosen_events;
    bool reads_every_instance;
    /* What a reading itself costs, in time and in events. */
    uint64_t read_ticks, counts_of_a_read[EVENTS_MAX];
} counting __attribute__((visibility("hidden")));

extern struct source counters_source __attribute__((visibility("hidden")));

static inline struct thread_counters *counters_of_thread(const struct thread *thread)
{
    return source_thread_state(&counters_source, thread);
}

static inline struct region_counters *counters_of_region(const struct region *region)
{
    return source_region_state(&counters_source, region);
}

/* How many of a region's counts there are to keep. */
static inline size_t counters_kept(const struct region_counters *own)
{
    return own->counts ? events.count : 0;
}

/* ---- thread_totals.c */

/* Opens the calling thread's events, and counts from now. */
void counters_begin_thread(struct thread *thread);
void counters_take_reading(struct thread *thread, uint64_t cpu_ns);

/* The next interval between readings starts now, under the switch as it is. */
void counters_mark_time(struct thread *thread);

/* The thread's totals now, as far as another thread can know them. */
void counters_estimate_totals(const struct thread *thread, struct counts *totals);

/* ---- region_counts.c */

void counters_prepare_region(struct thread *thread, struct region *region);
void counters_enter(struct thread *thread, struct region *region, bool *wants_end);
void counters_leave(struct thread *thread, struct region *region, uint64_t now);

/* At a reading, before `gain` has been added to the thread's totals. */
void counters_update_open_regions(struct thread *thread, const struct counts *gain);

/* The edges of the measured span. */
void counters_reset_root(struct thread *main_thread, bool is_first);
void counters_freeze_root(struct thread *main_thread);

/* ---- count_rows.c */

void counters_add_thread_rows(const struct thread_part *part);
void counters_add_event_rows(struct snapshot *snapshot);

#endif
