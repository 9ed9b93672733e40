#include "src/format/subtraction.h"

#include "src/format/rows.h"

/* An open call's identity is, from the top: a flag, 15 bits of when the call began, and its site's
 * identity, which is an address and so fits in 48. The clock's lowest bits may never change. */
#define OPEN_CALL_FLAG ((uintptr_t)1 << 63)
enum { SITE_BITS = 48, UNRELIABLE_CLOCK_BITS = 8 };

/* The clock is calibrated anew for each record, so a time that has not grown may still differ from
 * the baseline's by a trace. These tell such a trace from time that was spent in the window. */
enum {
    REGION_DRIFT_NS = 1000,
    WINDOW_PER_REGION_DRIFT = 100000, /* a region's may be longer by one part in this many */
    CALL_DRIFT_NS = 1000000,
};

uintptr_t open_call_identity(uintptr_t site, uint64_t began_at)
{
    uintptr_t beginning = began_at >> UNRELIABLE_CLOCK_BITS;
    return OPEN_CALL_FLAG | beginning << SITE_BITS | site;
}

static uintptr_t site_of_open_call(uintptr_t identity)
{
    return identity & (((uintptr_t)1 << SITE_BITS) - 1);
}

static uint64_t distance(uint64_t one, uint64_t another)
{
    return one > another ? one - another : another - one;
}

size_t nearest_baseline(const uint64_t *moments, size_t count, uint64_t run_start, uint64_t now,
                        uint64_t window)
{
    uint64_t ideal = difference(now, window);
    uint64_t least_distance = distance(run_start, ideal);
    size_t nearest = NO_ROW;
    for (size_t i = 0; i < count; i++)
        if (distance(moments[i], ideal) < least_distance) {
            least_distance = distance(moments[i], ideal);
            nearest = i;
        }
    return nearest;
}

struct subtraction {
    struct record *record;
    const struct row_identities *identities;
    const struct baseline *baseline;
    struct key_index *present_rows; /* of the table being subtracted, by identity */
};

static void subtract_sums(const struct schema *schema, void *row, const void *earlier)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].role == ROLE_SUM) {
            uint64_t *sum = number_at(row, column);
            *sum = difference(*sum, *number_at(earlier, column));
        }
}

static void subtract_table(const struct subtraction *subtraction, enum section section)
{
    const struct record *record = subtraction->record, *earlier = subtraction->baseline->record;
    const uintptr_t *identities = subtraction->identities->of[section];
    const uintptr_t *earlier_identities = subtraction->baseline->identities.of[section];

    key_index_reset(subtraction->present_rows, record->sections[section].count);
    for (size_t position = 0; position < record->sections[section].count; position++)
        if (identities[position])
            key_index_first(subtraction->present_rows, identities[position], position);

    for (size_t position = 0; position < earlier->sections[section].count; position++) {
        size_t present = key_index_find(subtraction->present_rows, earlier_identities[position]);
        if (present != NO_ROW)
            subtract_sums(&schemas[section], row_at(record, section, present),
                          row_at(earlier, section, position));
    }
}

/* NULL if the site has no calls. */
static struct call_row *longest_row_of_site(const struct subtraction *subtraction, uintptr_t site)
{
    const uintptr_t *sites = subtraction->identities->of[SECTION_SITES];
    struct call_row *longest = NULL;
    FOR_ROWS (call, subtraction->record->calls)
        if (sites[call->site] == site && (!longest || call->time_ns > longest->time_ns))
            longest = call;
    return longest;
}

/* A call that was open at the window's start and has ended since is now filed under its size, with
 * all of its time. Which size is not known, so its earlier part comes off the site's longest row.
 * `present_rows` must be those of the calls. */
static void subtract_calls_that_were_open(const struct subtraction *subtraction)
{
    const struct baseline *baseline = subtraction->baseline;
    for (size_t position = 0; position < baseline->record->calls.count; position++) {
        uintptr_t identity = baseline->identities.of[SECTION_CALLS][position];
        bool was_open = identity & OPEN_CALL_FLAG;
        if (!was_open || key_index_find(subtraction->present_rows, identity) != NO_ROW)
            continue;
        struct call_row *filed = longest_row_of_site(subtraction, site_of_open_call(identity));
        if (filed)
            filed->time_ns =
                difference(filed->time_ns, baseline->record->calls.rows[position].time_ns);
    }
}

/* A region that was not entered within the window either was open at its start, and then counts as
 * entered there, or had ended, and then has no time in it. */
static void settle_regions_entered_earlier(struct record *record, uint64_t window_ns)
{
    uint64_t drift_ns = REGION_DRIFT_NS + window_ns / WINDOW_PER_REGION_DRIFT;
    FOR_ROWS (region, record->regions) {
        if (region->calls > 0)
            continue;
        bool was_open = region->time_ns > drift_ns;
        bool is_counted = region->threads > 0; /* unlike one that a filter has left out */
        if (!was_open)
            region->time_ns = region->self_ns = region->overlapped_mpi_ns = region->overhead_ns = 0;
        else if (is_counted)
            region->calls = 1;
    }
}

/* Likewise a call that has been open for the whole window. */
static void settle_calls_entered_earlier(struct record *record)
{
    FOR_ROWS (call, record->calls)
        if (call->calls == 0 && call->time_ns > CALL_DRIFT_NS)
            call->calls = 1;
}

static bool is_emptied(const struct schema *schema, const void *row)
{
    bool can_show_activity = false;
    for (size_t column = 0; column < schema->field_count; column++) {
        if (!schema->fields[column].shows_activity)
            continue;
        if (*number_at(row, column) > 0)
            return false;
        can_show_activity = true;
    }
    return can_show_activity;
}

static bool lies_before(const struct schema *schema, const void *row, uint64_t start_ns)
{
    for (size_t column = 0; column < schema->field_count; column++) {
        uint64_t unit_ns = schema->fields[column].moment_unit_ns;
        if (unit_ns && *number_at(row, column) * unit_ns < start_ns)
            return true;
    }
    return false;
}

static bool is_in_window(const struct schema *schema, const void *row, const void *context)
{
    const struct baseline *baseline = context;
    return !is_emptied(schema, row) && !lies_before(schema, row, baseline->taken_ns);
}

bool record_subtract(struct record *record, const struct row_identities *identities,
                     const struct baseline *baseline, uint64_t window_ns, struct key_index *index)
{
    /* With all the memory taken first, nothing can fail half-way. */
    if (!key_index_reset(index, rows_in_longest_table(record)))
        return false;
    struct subtraction subtraction = {
        .record = record, .identities = identities, .baseline = baseline, .present_rows = index};
    for (int section = 0; section < SECTION_COUNT; section++) {
        if (baseline->record->sections[section].count == 0)
            continue;
        subtract_table(&subtraction, section);
        if (section == SECTION_CALLS)
            subtract_calls_that_were_open(&subtraction);
    }
    settle_regions_entered_earlier(record, window_ns);
    settle_calls_entered_earlier(record);
    for (int section = 0; section < SECTION_COUNT; section++)
        rows_keep(record, section, is_in_window, baseline);

    struct process_row *process = record->process.rows;
    process->span_start_ns = process->window_start_ns = baseline->taken_ns;
    return true;
}
