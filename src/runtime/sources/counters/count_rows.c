/* The events, and each region's counts, as rows. */
#include "src/runtime/core/filter.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/thread_part.h"
#include "src/runtime/sources/counters/counters.h"

static bool is_time(size_t event)
{
    return event == EVENT_CPU_TIME || event == EVENT_WORKING_TIME;
}

/* The counts of `ticks` in instances that were not read, at the rate of those that stand for them.
 * In so short an instance the readings' own counts matter, and are taken off. */
static uint64_t estimate(const struct region_counters *own, size_t event, uint64_t ticks)
{
    const struct region_count *count = &own->counts[event];
    uint64_t instances = PEEK(own->sampled_instances), value;
    if (instances) {
        uint64_t of_readings = instances * counting.counts_of_a_read[event];
        value = in_proportion(difference(PEEK(count->sampled), of_readings), ticks,
                              PEEK(own->sampled_ticks));
    } else {
        value = in_proportion(PEEK(count->whole), ticks, PEEK(own->whole_ticks));
    }
    return is_time(event) ? SMALLER(value, clock_to_ns(ticks)) : value;
}

/* The region's time in instances that were not read. `is_read_now` is about the open one. */
static uint64_t unread_ticks(const struct region *region, bool is_read_now)
{
    const struct region_counters *own = counters_of_region(region);
    if (!region->parent || region->muted)
        return 0;
    uint64_t ticks = is_read_now ? PEEK(region->ticks) + PEEK(region->opened_at) /* without it */
                                 : region_ticks(region);
    return difference(ticks, PEEK(own->whole_ticks) + PEEK(own->sampled_ticks));
}

static void add_counts(const struct thread_part *part, const struct region *region,
                       const struct counts *totals)
{
    const struct region_counters *own = counters_of_region(region);
    bool is_read_now = PEEK(region->instance) & INSTANCE_WATCHED && !ACQUIRE(own->frozen);
    uint64_t unread = unread_ticks(region, is_read_now);
    uint64_t inexact = unread ? ALL_EVENTS : PEEK(own->inexact);
    if (is_read_now)
        inexact |= totals->inexact;
    for (size_t event = 0; event < counters_kept(own); event++) {
        if (!event_is_shown(event) || event_why_missing(event))
            continue;
        const struct region_count *count = &own->counts[event];
        struct count_row row = {.region = part_region_row(part, region),
                                .event = event,
                                .value = PEEK(count->whole) + PEEK(count->sampled) +
                                         estimate(own, event, unread),
                                .exact = !(inexact & EVENT_BIT(event))};
        if (is_read_now)
            row.value += difference(totals->values[event], PEEK(count->at_start));
        snapshot_add_row(part->snapshot, SECTION_COUNTS, &row, (uintptr_t)count);
    }
}

static void add_overhead(const struct thread_part *part, const struct region *region)
{
    enum { READINGS_PER_INSTANCE = 2 };
    uint64_t readings = PEEK(counters_of_region(region)->reads) * READINGS_PER_INSTANCE;
    struct region_row *row =
        snapshot_row(part->snapshot, SECTION_REGIONS, part_region_row(part, region));
    if (row && !(region->muted && region->parent))
        row->overhead_ns += clock_to_ns(readings * counting.read_ticks);
}

void counters_add_thread_rows(const struct thread_part *part)
{
    struct counts totals;
    counters_estimate_totals(part->thread, &totals);
    for (const struct region *region = part->regions; region; region = region->next) {
        if (region_marker(region) == MARKER_OVERLAPPED)
            continue;
        add_counts(part, region, &totals);
        add_overhead(part, region);
    }
}

void counters_add_event_rows(struct snapshot *snapshot)
{
    uint64_t totals[PROCESS_TOTALS];
    process_totals_read(totals);
    for (size_t event = 0; event < events.count; event++) {
        /* The kernel knows nothing of spinning, or of a region filter. */
        bool has_total = event < EVENT_WORKING_TIME && !filter_is_on();
        struct event_row row = {.unit = is_time(event) ? UNIT_NANOSECONDS : UNIT_COUNT,
                                .has_process_total = has_total,
                                .process_total = has_total ? totals[event] : 0,
                                .name = events.list[event].name,
                                .missing_because = event_why_missing(event)};
        snapshot_add_row(snapshot, SECTION_EVENTS, &row, event + 1);
    }
}
