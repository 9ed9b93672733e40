#include "src/runtime/sources/counters/counters.h"

#include <errno.h>

#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/sources/sampler/charges.h"

enum {
    INSTANCES_ALWAYS_READ = 100,
    READS_PER_LONG_INSTANCE = 400, /* so that two reads cost it half a percent */
    SKIP_MAX = 1 << 15,
};

#define ALL_EVENTS UINT64_MAX

uint64_t counters_long_ticks;

static bool read_every_instance;
static uint64_t read_cost;
static uint64_t counts_of_a_read[EVENTS_MAX];

void counters_start(void)
{
    events_start();
    read_every_instance = settings.events || settings.collect == COLLECT_COUNTING;
}

static void calibrate(struct thread_counters *counters, uint64_t raw[EVENTS_MAX])
{
    enum { TRIES = 8 };
    read_cost = UINT64_MAX;
    memset(counts_of_a_read, 0xff, sizeof counts_of_a_read);
    for (int i = 0; i < TRIES; i++) {
        uint64_t before[EVENTS_MAX], start = clock_wall();
        memcpy(before, raw, sizeof before);
        events_read(&counters->sources, raw);
        uint64_t cost = clock_wall() - start;
        read_cost = SMALLER(read_cost, cost);
        for (size_t event = 0; event < event_count; event++)
            counts_of_a_read[event] = SMALLER(counts_of_a_read[event], raw[event] - before[event]);
    }
    counters_long_ticks = READS_PER_LONG_INSTANCE * LARGER(read_cost, 1);
}

void counters_follow_flip(struct thread *thread)
{
    struct thread_counters *counters = &thread->counters;
    uint64_t word = PEEK(clock_word), wall = clock_wall();
    POKE(counters->read_under_word, word);
    POKE(counters->read_at_wall, wall);
    POKE(counters->read_at, clock_collected_at(wall, word));
    thread->quiet_word = word & CLOCK_STANDS && !read_every_instance ? word : 0;
}

void counters_attach(struct thread *thread)
{
    struct thread_counters *counters = &thread->counters;
    uint64_t raw[EVENTS_MAX] = {0};
    events_open(&counters->sources);
    if (!counters_long_ticks)
        calibrate(counters, raw);
    events_read(&counters->sources, raw);
    for (size_t event = 0; event < event_count; event++)
        POKE(counters->raw[event], raw[event]);
    counters->random = clock_wall() | 1;
    POKE(counters->is_spinning, false);
    counters_follow_flip(thread);
}

void counters_start_late(struct thread *thread)
{
    counters_read(thread);
    thread_enter_profiler(thread);
    counters_start();
    counters_long_ticks = 0;
    counters_attach(thread);
    POKE(thread->root->counters.inexact, thread->root->counters.inexact | ALL_EVENTS << OS_EVENTS);
    thread_leave_profiler(thread);
}

void counters_detach(struct thread *thread)
{
    events_close(&thread->counters.sources);
}

/* The first root has room for the events of a late start. */
bool counters_prepare_region(struct thread *thread, struct region *region)
{
    size_t room = thread->regions || thread->number ? event_count : EVENTS_MAX;
    region->counters.counts = arena_take(&thread->arena, room * sizeof *region->counters.counts);
    return region->counters.counts != NULL;
}

static uint64_t scale(uint64_t value, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((unsigned __int128)value * part / whole) : 0;
}

enum share { SHARE_NONE, SHARE_ALL, SHARE_PRORATED };

static enum share share_since_last_read(const struct thread_counters *counters)
{
    uint64_t word = PEEK(clock_word);
    if (word != PEEK(counters->read_under_word))
        return SHARE_PRORATED;
    return word & CLOCK_STANDS ? SHARE_NONE : SHARE_ALL;
}

/* What the thread has collected since its last read, given new raw values of `count` events. */
static void find_gain(const struct thread *thread, const uint64_t *raw, size_t count,
                      enum share share, struct counts *gain)
{
    const struct thread_counters *counters = &thread->counters;
    const struct region *region = ACQUIRE(thread->region);
    uint64_t wall = clock_wall() - PEEK(counters->read_at_wall);
    uint64_t collected = SMALLER(difference(clock_now(), PEEK(counters->read_at)), wall);
    if (!region || region->muted || (share == SHARE_PRORATED && collected == 0))
        share = SHARE_NONE;
    gain->inexact = PEEK(counters->sources.unread) | (events_are_multiplexed ? events_of_work : 0);
    for (size_t event = 0; event < count; event++) {
        uint64_t value = share == SHARE_NONE ? 0 : raw[event] - PEEK(counters->raw[event]);
        if ((int64_t)value < 0 ||
            (PEEK(counters->is_spinning) && events_of_work & EVENT_BIT(event)))
            value = 0;
        if (share == SHARE_PRORATED && value)
            gain->inexact |= EVENT_BIT(event);
        gain->values[event] = share == SHARE_PRORATED ? scale(value, collected, wall) : value;
    }
}

/* Gives an instance that began without a read the counts that it would have found. */
static void adopt(const struct thread_counters *counters, struct region *region,
                  const struct counts *gain, uint64_t now)
{
    uint64_t before = difference(region->opened_at, counters->read_at);
    for (size_t event = 0; event < event_count; event++) {
        uint64_t earlier = scale(gain->values[event], before, now - counters->read_at);
        POKE(region->counters.counts[event].at_start, counters->collected[event] + earlier);
        if (region->opened_at != counters->read_at && (gain->values[event] || !before))
            POKE(region->counters.inexact, region->counters.inexact | EVENT_BIT(event));
    }
    POKE(region->instance, region->instance | INSTANCE_MEASURED);
}

void counters_read(struct thread *thread)
{
    struct thread_counters *counters = &thread->counters;
    int saved_errno = errno;
    uint64_t raw[EVENTS_MAX];
    memcpy(raw, counters->raw, event_count * sizeof raw[0]);
    thread_enter_profiler(thread);
    events_read(&counters->sources, raw);
    charges_settle(thread, raw[EVENT_CPU_TIME]);
    /* Without a keeper, time slices end at the boundaries that are read anyway. */
    if (!keeper_is_running())
        output_keep_history();
    thread_leave_profiler(thread);
    errno = saved_errno;

    struct counts gain;
    find_gain(thread, raw, event_count, share_since_last_read(counters), &gain);
    uint64_t now = clock_now();
    for (struct region *open = thread->region; open; open = open->parent) {
        bool deserves = open->instance & INSTANCE_UNCOUNTED ||
                        difference(now, open->opened_at) >= counters_long_ticks;
        if (deserves && !(open->instance & INSTANCE_MEASURED))
            adopt(counters, open, &gain, now);
        if (!open->counters.frozen)
            POKE(open->counters.inexact, open->counters.inexact | gain.inexact);
    }
    for (size_t event = 0; event < event_count; event++) {
        BUMP(counters->collected[event], gain.values[event]);
        POKE(counters->raw[event], raw[event]);
    }
    counters_follow_flip(thread);
}

void counters_set_spinning(struct thread *thread, bool is_spinning)
{
    if (!events_of_work || is_spinning == thread->counters.is_spinning)
        return;
    counters_read(thread);
    POKE(thread->counters.is_spinning, is_spinning);
}

static bool is_gate(const struct region *region)
{
    return region->parent && region->muted != region->parent->muted;
}

uint8_t counters_enter(struct thread *thread, struct region *region)
{
    bool needs_read = is_gate(region) || !region->muted;
    if (region->until_read > 0 && PEEK(clock_word) == thread->counters.read_under_word) {
        region->until_read--;
        return 0;
    }
    if (needs_read)
        counters_read(thread);
    for (size_t event = 0; event < event_count; event++)
        POKE(region->counters.counts[event].at_start, thread->counters.collected[event]);
    BUMP(region->counters.reads, needs_read);
    return INSTANCE_MEASURED;
}

/* The gaps are random so that they cannot fall into step with the program's own loops. */
static void plan_next_read(struct thread *thread, struct region *region, uint64_t ticks,
                           uint64_t now)
{
    region->until_read = 0;
    if (read_every_instance || region->muted || is_gate(region) || ticks >= counters_long_ticks ||
        region->counters.reads < INSTANCES_ALWAYS_READ)
        return;
    uint64_t mean = (region->ticks + now) / LARGER(region->calls, 1);
    uint64_t skip = SMALLER(counters_long_ticks / LARGER(mean, 1), SKIP_MAX);
    region->until_read = (int32_t)(next_random(&thread->counters.random) % (2 * skip + 1));
    region->counters.sampling = true;
}

void counters_leave(struct thread *thread, struct region *region, uint64_t now)
{
    struct region_counters *own = &region->counters;
    uint64_t ticks = now - region->opened_at;
    bool deserves =
        region->instance & (INSTANCE_MEASURED | INSTANCE_UNCOUNTED) || ticks >= counters_long_ticks;
    if (deserves && (is_gate(region) || !region->muted))
        counters_read(thread);
    if (!(region->instance & INSTANCE_MEASURED) || own->frozen)
        return;

    bool sampled = own->sampling && ticks < counters_long_ticks;
    for (size_t event = 0; event < event_count; event++) {
        struct region_count *count = &own->counts[event];
        uint64_t gain = difference(thread->counters.collected[event], count->at_start);
        if (sampled)
            BUMP(count->sampled, gain);
        else
            BUMP(count->whole, gain);
    }
    BUMP(*(sampled ? &own->sampled_ticks : &own->whole_ticks), ticks);
    BUMP(own->sampled_instances, sampled);
    plan_next_read(thread, region, ticks, now);
}

void counters_reset_root(struct thread *thread)
{
    struct region_counters *own = &thread->root->counters;
    for (size_t event = 0; event < event_count; event++)
        POKE(own->counts[event].at_start, thread->counters.collected[event]);
    POKE(own->inexact, 0);
}

void counters_freeze_root(struct thread *thread)
{
    struct region_counters *own = &thread->root->counters;
    for (size_t event = 0; event < event_count && !own->frozen; event++)
        BUMP(own->counts[event].whole,
             thread->counters.collected[event] - own->counts[event].at_start);
    PUBLISH(own->frozen, true);
}

uint64_t counters_overhead(const struct region *region)
{
    return PEEK(region->counters.reads) * 2 * read_cost;
}

void counters_of_thread(const struct thread *thread, struct counts *totals)
{
    const struct thread_counters *counters = &thread->counters;
    struct counts gain = {{0}, 0};
    uint64_t raw[OS_EVENTS];
    pid_t tid = ACQUIRE(thread->tid);
    enum share share = share_since_last_read(counters);
    if (tid && thread != thread_current && share != SHARE_NONE && os_events_read_thread(tid, raw)) {
        find_gain(thread, raw, OS_EVENTS, share, &gain);
        /* Only the thread itself may read PAPI, and it has run since it last did. */
        if (gain.values[EVENT_CPU_TIME])
            gain.inexact |=
                ALL_EVENTS << OS_EVENTS & ~(PEEK(counters->is_spinning) ? events_of_work : 0);
    }
    totals->inexact = gain.inexact;
    for (size_t event = 0; event < event_count; event++)
        totals->values[event] = PEEK(counters->collected[event]) + gain.values[event];
}

/* The counts of `ticks` in instances that were not read. */
static uint64_t estimate(const struct region_counters *own, size_t event, uint64_t ticks)
{
    uint64_t instances = PEEK(own->sampled_instances);
    uint64_t value = instances
                         ? scale(difference(PEEK(own->counts[event].sampled),
                                            instances * counts_of_a_read[event]),
                                 ticks, PEEK(own->sampled_ticks))
                         : scale(PEEK(own->counts[event].whole), ticks, PEEK(own->whole_ticks));
    return event == EVENT_CPU_TIME || event == EVENT_WORKING_TIME
               ? SMALLER(value, clock_to_ns(ticks))
               : value;
}

bool counters_of_region(const struct region *region, const struct counts *totals,
                        struct counts *counts)
{
    const struct region_counters *own = &region->counters;
    if (region_marker(region) == MARKER_OVERLAPPED)
        return false;
    bool is_open = PEEK(region->instance) & INSTANCE_MEASURED && !ACQUIRE(own->frozen);
    uint64_t closed_ticks = PEEK(region->ticks) + (is_open ? PEEK(region->opened_at) : 0);
    uint64_t unread = 0;
    if (region->parent && !region->muted)
        unread = difference(is_open ? closed_ticks : region_ticks(region),
                            PEEK(own->whole_ticks) + PEEK(own->sampled_ticks));
    counts->inexact = unread ? ALL_EVENTS : PEEK(own->inexact) | (is_open ? totals->inexact : 0);
    for (size_t event = 0; event < event_count; event++) {
        const struct region_count *count = &own->counts[event];
        counts->values[event] =
            PEEK(count->whole) + PEEK(count->sampled) + estimate(own, event, unread) +
            (is_open ? difference(totals->values[event], PEEK(count->at_start)) : 0);
    }
    return true;
}
