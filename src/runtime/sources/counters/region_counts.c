/* Which instances of a region are read, and what they add to its counts. */
#include "src/runtime/sources/counters/counters.h"

enum { INSTANCES_ALWAYS_READ = 100, MEAN_GAP_MAX = 1 << 15 };

/* The first root has room for the events of a late start. */
void counters_prepare_region(struct thread *thread, struct region *region)
{
    struct region_counters *own = counters_of_region(region);
    bool is_first_root = !region->parent && thread->number == 0;
    size_t room = is_first_root ? EVENTS_MAX : events.count;
    own->counts = arena_take(&thread->arena, room * sizeof *own->counts);
}

static void add_inexact(struct region_counters *own, uint64_t inexact)
{
    POKE(own->inexact, own->inexact | inexact);
}

/* Gives an instance that began unseen the counts that a reading would have found then. They are
 * prorated by time, and so exact only if it began at the last reading or nothing has been counted.
 */
static void adopt(const struct thread_counters *counters, struct region *region,
                  const struct counts *gain, uint64_t now)
{
    struct region_counters *own = counters_of_region(region);
    uint64_t before = difference(region->opened_at, counters->read_at);
    bool began_earlier = region->opened_at < counters->read_at;
    for (size_t event = 0; event < counters_kept(own); event++) {
        uint64_t earlier = in_proportion(gain->values[event], before, now - counters->read_at);
        POKE(own->counts[event].at_start, counters->collected[event] + earlier);
        if (began_earlier || (before && gain->values[event]))
            add_inexact(own, EVENT_BIT(event));
    }
    POKE(region->instance, region->instance | INSTANCE_WATCHED);
}

/* One that began in a pause, or has turned out long, is counted even if it began unseen. */
static bool deserves_counts(const struct region *region, uint64_t ticks)
{
    return region->instance & INSTANCE_UNCOUNTED || ticks >= reading_worthwhile_ticks;
}

void counters_update_open_regions(struct thread *thread, const struct counts *gain)
{
    uint64_t now = clock_now();
    for (struct region *open = thread->region; open; open = open->parent) {
        struct region_counters *own = counters_of_region(open);
        if (!(open->instance & INSTANCE_WATCHED) &&
            deserves_counts(open, difference(now, open->opened_at)))
            adopt(counters_of_thread(thread), open, gain, now);
        if (!own->frozen)
            add_inexact(own, gain->inexact);
    }
}

/* Where a region filter starts or stops collection. */
static bool is_gate(const struct region *region)
{
    return region->parent && region->muted != region->parent->muted;
}

/* Within a muted region the totals stand still anyway. */
static bool edges_need_readings(const struct region *region)
{
    return !region->muted || is_gate(region);
}

static void start_from_totals(const struct thread *thread, struct region_counters *own)
{
    for (size_t event = 0; event < counters_kept(own); event++)
        POKE(own->counts[event].at_start, counters_of_thread(thread)->collected[event]);
}

void counters_enter(struct thread *thread, struct region *region, bool *wants_end)
{
    struct region_counters *own = counters_of_region(region);
    bool switch_is_unchanged = PEEK(clock_word) == counters_of_thread(thread)->read_under_word;
    if (region->until_reading > 0 && switch_is_unchanged) {
        region->until_reading--;
        return;
    }
    if (edges_need_readings(region)) {
        reading_take(thread);
        BUMP(own->reads, 1);
    }
    start_from_totals(thread, own);
    *wants_end = true;
}

/* As many instances pass unseen as add up to a worthwhile interval, on average. The gaps are random
 * so that they cannot fall into step with the program's own loops. */
static void plan_next_reading(struct thread *thread, struct region *region, uint64_t ticks,
                              uint64_t now)
{
    struct region_counters *own = counters_of_region(region);
    region->until_reading = 0;
    if (counting.reads_every_instance || region->muted || is_gate(region) ||
        ticks >= reading_worthwhile_ticks || own->reads < INSTANCES_ALWAYS_READ)
        return;
    uint64_t total_ticks = region->ticks + now; /* it is still open */
    uint64_t mean_ticks = total_ticks / LARGER(region->calls, 1);
    uint64_t mean_gap = SMALLER(reading_worthwhile_ticks / LARGER(mean_ticks, 1), MEAN_GAP_MAX);
    uint64_t random = next_random(&counters_of_thread(thread)->random);
    region->until_reading = (int32_t)(random % (2 * mean_gap + 1));
    own->sampling = true;
}

void counters_leave(struct thread *thread, struct region *region, uint64_t now)
{
    struct region_counters *own = counters_of_region(region);
    uint64_t ticks = now - region->opened_at;
    bool is_counted = region->instance & INSTANCE_WATCHED || deserves_counts(region, ticks);
    if (is_counted && edges_need_readings(region))
        reading_take(thread);
    /* That reading may have adopted it. */
    if (!(region->instance & INSTANCE_WATCHED) || own->frozen)
        return;

    bool stands_for_others = own->sampling && ticks < reading_worthwhile_ticks;
    for (size_t event = 0; event < counters_kept(own); event++) {
        struct region_count *count = &own->counts[event];
        uint64_t gain = difference(counters_of_thread(thread)->collected[event], count->at_start);
        if (stands_for_others)
            BUMP(count->sampled, gain);
        else
            BUMP(count->whole, gain);
    }
    if (stands_for_others) {
        BUMP(own->sampled_ticks, ticks);
        BUMP(own->sampled_instances, 1);
    } else {
        BUMP(own->whole_ticks, ticks);
    }
    plan_next_reading(thread, region, ticks, now);
}

void counters_reset_root(struct thread *main_thread, bool is_first)
{
    struct region_counters *own = counters_of_region(main_thread->root);
    start_from_totals(main_thread, own);
    POKE(own->inexact, 0);
}

/* Only the thread itself has up-to-date totals. */
void counters_freeze_root(struct thread *main_thread)
{
    struct region_counters *own = counters_of_region(main_thread->root);
    if (main_thread != thread_current || own->frozen)
        return;
    for (size_t event = 0; event < counters_kept(own); event++)
        BUMP(own->counts[event].whole,
             counters_of_thread(main_thread)->collected[event] - own->counts[event].at_start);
    PUBLISH(own->frozen, true);
}
