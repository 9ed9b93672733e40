/* A thread's running totals, brought up to date at each reading. */
#include "src/runtime/sources/counters/counters.h"

/* So that two readings cost a region half a percent. */
enum { READS_PER_LONG_INSTANCE = 400 };

static void read_events(struct thread_counters *counters, uint64_t raw[EVENTS_MAX])
{
    events_read(&counters->sets, read_clock_ns(CLOCK_THREAD_CPUTIME_ID), raw);
}

/* The least of a few tries, since any one can be interrupted. */
static void measure_a_read(struct thread_counters *counters)
{
    enum { TRIES = 8 };
    uint64_t raw[EVENTS_MAX] = {0};
    counting.read_ticks = UINT64_MAX;
    for (size_t event = 0; event < events.count; event++)
        counting.counts_of_a_read[event] = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before[EVENTS_MAX], start = clock_wall();
        memcpy(before, raw, sizeof before);
        read_events(counters, raw);
        uint64_t ticks = clock_wall() - start;
        counting.read_ticks = SMALLER(counting.read_ticks, ticks);
        for (size_t event = 0; event < events.count; event++)
            counting.counts_of_a_read[event] =
                SMALLER(counting.counts_of_a_read[event], raw[event] - before[event]);
    }
    reading_worthwhile_ticks = READS_PER_LONG_INSTANCE * LARGER(counting.read_ticks, 1);
}

void counters_mark_time(struct thread *thread)
{
    struct thread_counters *counters = counters_of_thread(thread);
    uint64_t word = PEEK(clock_word), wall = clock_wall();
    POKE(counters->read_under_word, word);
    POKE(counters->read_at_wall, wall);
    POKE(counters->read_at, clock_collected_at(wall, word));
    bool may_skip_regions = word & CLOCK_STANDS && !counting.reads_every_instance;
    thread->quiet_word = may_skip_regions ? word : 0;
}

void counters_begin_thread(struct thread *thread)
{
    struct thread_counters *counters = counters_of_thread(thread);
    uint64_t raw[EVENTS_MAX] = {0};
    events_open(&counters->sets);
    if (!reading_worthwhile_ticks)
        measure_a_read(counters);
    read_events(counters, raw);
    for (size_t event = 0; event < events.count; event++)
        POKE(counters->raw[event], raw[event]);
    counters->random = random_seed(clock_wall());
    POKE(counters->is_spinning, false);
    counters_mark_time(thread);
}

/* How much of what was counted since the last reading has been collected. It is prorated by time if
 * another thread has flipped the switch meanwhile. */
enum share { SHARE_NONE, SHARE_ALL, SHARE_PRORATED };

static enum share share_since_last_read(const struct thread_counters *counters)
{
    uint64_t word = PEEK(clock_word);
    if (word != PEEK(counters->read_under_word))
        return SHARE_PRORATED;
    return word & CLOCK_STANDS ? SHARE_NONE : SHARE_ALL;
}

/* The events that the thread is not collecting, because it spins. */
static uint64_t events_held_off(const struct thread_counters *counters)
{
    return PEEK(counters->is_spinning) ? events.of_work : 0;
}

/* What the thread has collected since its last reading, given new raw values of `count` events. */
static void find_gain(const struct thread *thread, const uint64_t *raw, size_t count,
                      enum share share, struct counts *gain)
{
    const struct thread_counters *counters = counters_of_thread(thread);
    const struct region *region = ACQUIRE(thread->region);
    uint64_t wall = clock_wall() - PEEK(counters->read_at_wall);
    uint64_t collected = difference(clock_now(), PEEK(counters->read_at));
    collected = SMALLER(collected, wall);
    if (!region || region->muted || (share == SHARE_PRORATED && collected == 0))
        share = SHARE_NONE;
    gain->inexact = PEEK(counters->sets.unread) | (events.are_multiplexed ? events.of_work : 0);
    for (size_t event = 0; event < count; event++) {
        uint64_t value = raw[event] - PEEK(counters->raw[event]);
        bool went_backwards = (int64_t)value < 0;
        if (share == SHARE_NONE || went_backwards || events_held_off(counters) & EVENT_BIT(event))
            value = 0;
        if (share == SHARE_PRORATED && value) {
            value = in_proportion(value, collected, wall);
            gain->inexact |= EVENT_BIT(event);
        }
        gain->values[event] = value;
    }
}

void counters_take_reading(struct thread *thread, uint64_t cpu_ns)
{
    struct thread_counters *counters = counters_of_thread(thread);
    uint64_t raw[EVENTS_MAX];
    memcpy(raw, counters->raw, events.count * sizeof raw[0]);
    events_read(&counters->sets, cpu_ns, raw);

    struct counts gain;
    find_gain(thread, raw, events.count, share_since_last_read(counters), &gain);
    counters_update_open_regions(thread, &gain);
    for (size_t event = 0; event < events.count; event++) {
        BUMP(counters->collected[event], gain.values[event]);
        POKE(counters->raw[event], raw[event]);
    }
    counters_mark_time(thread);
}

/* A thread that asks about itself has just taken a reading. */
void counters_estimate_totals(const struct thread *thread, struct counts *totals)
{
    const struct thread_counters *counters = counters_of_thread(thread);
    struct counts gain = {0};
    uint64_t raw[OS_EVENTS];
    pid_t tid = ACQUIRE(thread->tid);
    enum share share = share_since_last_read(counters);
    if (tid && thread != thread_current && share != SHARE_NONE && os_events_read_thread(tid, raw)) {
        find_gain(thread, raw, OS_EVENTS, share, &gain);
        /* Only the thread itself may read PAPI, and it has run since it last did. */
        if (gain.values[EVENT_CPU_TIME])
            gain.inexact |= PAPI_EVENTS & ~events_held_off(counters);
    }
    totals->inexact = gain.inexact;
    for (size_t event = 0; event < events.count; event++)
        totals->values[event] = PEEK(counters->collected[event]) + gain.values[event];
}
