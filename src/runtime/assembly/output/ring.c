#include "src/runtime/assembly/output/ring.h"

#include "src/format/schema.h"
#include "src/runtime/base/clock.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"

struct baseline {
    struct snapshot snapshot;
    uint64_t collected_at, time_ns;
};

static struct baseline baselines[RING_KEPT];
static size_t kept;
static uint64_t started_at;
static struct buffer lookup;

static uint64_t window_ticks(void)
{
    return clock_from_ns(seconds_to_ns(settings.ring_buffer_s));
}

void ring_restart(void)
{
    kept = 0;
    started_at = clock_now();
}

void ring_forget_in_child(void)
{
    if (settings.ring_buffer_s > 0)
        memset(baselines, 0, sizeof baselines);
    lookup = (struct buffer){0};
}

uint64_t ring_due(void)
{
    if (settings.ring_buffer_s <= 0)
        return UINT64_MAX;
    uint64_t last = kept ? baselines[(kept - 1) % RING_KEPT].collected_at : started_at;
    uint64_t left_ns = clock_to_ns(difference(last + window_ticks() / RING_STEPS, clock_now()));
    return launch_time_now() + (clock_stands() && left_ns
                                    ? LARGER(left_ns, seconds_to_ns(settings.ring_buffer_s) / 50)
                                    : left_ns);
}

static bool has_sums(const struct schema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].is_sum)
            return true;
    return false;
}

void ring_keep(const struct snapshot *snapshot)
{
    struct baseline *baseline = &baselines[kept++ % RING_KEPT];
    baseline->collected_at = clock_now();
    baseline->time_ns = launch_time_now();
    for (int section = 0; section < SECTION_COUNT; section++) {
        struct snapshot *copy = &baseline->snapshot;
        copy->rows[section].size = copy->identities[section].size = 0;
        if (!has_sums(&schemas[section]) || !snapshot->rows[section].size)
            continue;
        buffer_append(&copy->rows[section], snapshot->rows[section].data,
                      snapshot->rows[section].size);
        buffer_append(&copy->identities[section], snapshot->identities[section].data,
                      snapshot->identities[section].size);
    }
    snapshot_publish(&baseline->snapshot);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* NULL if the start of the run is nearest. */
static const struct baseline *choose_baseline(void)
{
    const struct baseline *best = NULL;
    uint64_t ideal = clock_now() - window_ticks();
    for (size_t i = 0; settings.ring_buffer_s > 0 && i < SMALLER(kept, RING_KEPT); i++)
        if (distance(baselines[i].collected_at, ideal) <
            distance(best ? best->collected_at : started_at, ideal))
            best = &baselines[i];
    return best;
}

uint64_t ring_window_start(void)
{
    const struct baseline *baseline = choose_baseline();
    return baseline ? baseline->time_ns : 0;
}

static void subtract_row(const struct schema *schema, char *row, const char *earlier)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++)
        if (field->is_sum)
            *(uint64_t *)(row + field->offset) = difference(
                *(uint64_t *)(row + field->offset), *(const uint64_t *)(earlier + field->offset));
}

/* A call that was open then has since been filed under its size, with all of its time. */
static void subtract_open_call(struct snapshot *snapshot, uintptr_t site, uint64_t time_ns)
{
    struct call_row *longest = NULL;
    FOR_ROWS (call, snapshot->record.calls)
        if (snapshot_identities(snapshot, SECTION_SITES)[call->site] == site &&
            (!longest || call->time_ns > longest->time_ns))
            longest = call;
    if (longest)
        longest->time_ns = difference(longest->time_ns, time_ns);
}

static void subtract_section(struct snapshot *snapshot, const struct snapshot *earlier, int section)
{
    const struct schema *schema = &schemas[section];
    size_t count = earlier->record.sections[section].count;
    struct index *rows = count ? snapshot_index(snapshot, section, &lookup) : NULL;
    for (size_t i = 0; rows && i < count; i++) {
        uintptr_t identity = snapshot_identities(earlier, section)[i],
                  position = index_get(rows, identity);
        const char *old_row =
            (const char *)earlier->record.sections[section].rows + i * schema->row_size;
        if (position)
            subtract_row(schema,
                         (char *)snapshot->record.sections[section].rows +
                             (position - 1) * schema->row_size,
                         old_row);
    }
    for (size_t i = 0; rows && section == SECTION_CALLS && i < count; i++) {
        uintptr_t identity = snapshot_identities(earlier, section)[i];
        if (identity & OPEN_CALL && !index_get(rows, identity))
            subtract_open_call(snapshot, identity & ~OPEN_CALL & OPEN_CALL_SITE_BITS,
                               earlier->record.calls.rows[i].time_ns);
    }
}

/* One that was open at the window's start is cut there, and still counts. One that had ended may
 * show a trace of time, since the clock is calibrated anew for each snapshot. */
static void settle_earlier_region(struct region_row *region)
{
    enum { DRIFT_NS = 1000, DRIFT_NS_A_SECOND = 10000 };
    if (region->time_ns > DRIFT_NS + (uint64_t)(DRIFT_NS_A_SECOND * settings.ring_buffer_s))
        region->calls = region->threads > 0;
    else
        region->time_ns = region->self_ns = region->overlapped_mpi_ns = region->overhead_ns = 0;
}

void ring_subtract(struct snapshot *snapshot)
{
    const struct baseline *baseline = choose_baseline();
    if (!baseline)
        return;
    for (int section = 0; section < SECTION_COUNT; section++)
        subtract_section(snapshot, &baseline->snapshot, section);

    struct record *record = &snapshot->record;
    record->process.rows->span_start_ns = record->process.rows->window_start_ns = baseline->time_ns;
    FOR_ROWS (region, record->regions)
        if (!region->calls)
            settle_earlier_region(region);
    FOR_ROWS (call, record->calls)
        call->calls += !call->calls && call->time_ns > 1000000;
    KEEP_ROWS(call, record->calls, call->calls);
    KEEP_ROWS(peer, record->peers, peer->messages);
    KEEP_ROWS(sample, record->samples, sample->samples || sample->time_ns);
    KEEP_ROWS(blocked, record->blocked, blocked->calls);
    KEEP_ROWS(instance, record->instances, instance->ended_ms * 1000000 >= baseline->time_ns);
    KEEP_ROWS(mark, record->marks, mark->time_ns >= baseline->time_ns);
}
