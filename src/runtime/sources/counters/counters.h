/* Attributes event counts to regions. Each thread keeps running totals of what it has collected;
 * a region's count is the difference of those totals across it. A read takes about a microsecond,
 * so unless the user asks for exact values a short region is read on a subset of its instances. */
#ifndef HPCPROF_RUNTIME_COUNTERS_H
#define HPCPROF_RUNTIME_COUNTERS_H

#include "src/runtime/sources/counters/events.h"

struct thread;
struct region;

struct thread_counters {
    struct event_sources sources;
    uint64_t raw[EVENTS_MAX];       /* at the last read */
    uint64_t collected[EVENTS_MAX]; /* with pauses and muted regions left out */
    uint64_t read_at, read_at_wall, read_under_word;
    uint64_t random;
    bool is_spinning;
};

struct region_counters {
    struct region_count {
        uint64_t at_start; /* the thread's total when the open instance began */
        uint64_t whole;    /* over the instances that were read for their own sake */
        uint64_t sampled;  /* over those that stand for the unread ones */
    } * counts;
    uint64_t whole_ticks, sampled_ticks;
    uint64_t reads, sampled_instances;
    uint64_t inexact; /* a bit for each event */
    bool sampling;    /* it has proved short, so not every instance is read */
    bool frozen;      /* the main thread's root, after the measured span */
};

/* An instance this long is always worth a read. */
extern uint64_t counters_long_ticks __attribute__((visibility("hidden")));

void counters_start(void);

/* In place of that, once the only thread has attached and while it has only its root. */
void counters_start_late(struct thread *thread);

void counters_attach(struct thread *thread);
void counters_detach(struct thread *thread);

/* False if memory ran out. */
bool counters_prepare_region(struct thread *thread, struct region *region);

/* Around an instance, with thread->region still the parent on entry and still the region on
 * leaving. Entering returns the instance's flags. */
uint8_t counters_enter(struct thread *thread, struct region *region);
void counters_leave(struct thread *thread, struct region *region, uint64_t now);

/* Brings the calling thread's totals up to date. */
void counters_read(struct thread *thread);

/* While a thread spins, the CPU's events are not collected. */
void counters_set_spinning(struct thread *thread, bool is_spinning);

/* For a thread that has read its counters and then flipped the switch: the next interval starts
 * now, and is wholly paused or wholly collected. */
void counters_follow_flip(struct thread *thread);

/* The edges of the measured span, on the main thread, while the clock stands. */
void counters_reset_root(struct thread *thread);
void counters_freeze_root(struct thread *thread);

/* What reads have cost the region, in ticks. */
uint64_t counters_overhead(const struct region *region);

/* The rest is for the snapshot, on any thread. */
struct counts {
    uint64_t values[EVENTS_MAX];
    uint64_t inexact;
};

/* The thread's totals now, as far as another thread can know them. */
void counters_of_thread(const struct thread *thread, struct counts *totals);

/* False if the region has no counts. */
bool counters_of_region(const struct region *region, const struct counts *totals,
                        struct counts *counts);

#endif
