#include "src/runtime/assembly/output/slices.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"

enum { FIRST_WIDTH_NS = 1 << 25, SLICES_IN_RING_WINDOW = 24 };

/* In place of a slice's new position. */
enum { DROPPED = LIMIT_SLICES };

enum { CALLS, TIME, SENT, RECEIVED, QUANTITIES };

/* A region's own time, or one function's calls within it, over all slices. A snapshot holds totals
 * since the start, so what belongs to the open slice is the difference from the last snapshot. */
struct series {
    struct series *next;
    uintptr_t region;             /* its identity in snapshots */
    const char *function;         /* NULL for the region's own time */
    uint64_t latest[QUANTITIES];  /* gathered from the snapshot in hand; TIME in nanoseconds */
    uint64_t counted[QUANTITIES]; /* in slices so far; here and below, TIME in microseconds */
    uint64_t slices[LIMIT_SLICES][QUANTITIES];
};

static struct {
    struct arena arena;
    struct index *by_key;
    struct series *series;
    size_t open; /* the slice that is being filled */
    uint64_t starts[LIMIT_SLICES], width;
    uint64_t collected_at_last_cut, collected_at_cut_before;
    struct key_index region_rows; /* in the snapshot in hand */
} history = {.by_key = &index_empty, .width = FIRST_WIDTH_NS};

static void gather(uintptr_t region, const char *function, const uint64_t amounts[QUANTITIES])
{
    uint64_t key = region ^ (uintptr_t)function * MIXING_MULTIPLIER;
    struct series *series = index_find(history.by_key, key);
    bool is_worth_a_series = amounts[CALLS] || amounts[TIME] >= NS_PER_MICROSECOND;
    if (!series && is_worth_a_series) {
        series = index_add_new(&history.by_key, &history.arena, key, sizeof *series);
        if (!series)
            return;
        series->region = region;
        series->function = function;
        LIST_PUSH(history.series, series);
    }
    for (int i = 0; series && i < QUANTITIES; i++)
        series->latest[i] += amounts[i];
}

/* Moves what is new in the snapshot into the open slice. */
static void absorb(const struct snapshot *snapshot)
{
    const struct record *record = &snapshot->record;
    const uintptr_t *regions = snapshot_identities(snapshot, SECTION_REGIONS);
    FOR_ROWS (row, record->regions)
        gather(regions[row - record->regions.rows], NULL,
               (uint64_t[QUANTITIES]){[CALLS] = row->calls, [TIME] = row->self_ns});
    FOR_ROWS (row, record->calls) {
        const struct site_row *site = &record->sites.rows[row->site];
        gather(
            regions[site->region], site->function,
            (uint64_t[QUANTITIES]){row->calls, row->time_ns, row->bytes_sent, row->bytes_received});
    }
    FOR_LIST (series, history.series) {
        series->latest[TIME] /= NS_PER_MICROSECOND;
        for (int i = 0; i < QUANTITIES; i++) {
            series->slices[history.open][i] += difference(series->latest[i], series->counted[i]);
            series->counted[i] = LARGER(series->counted[i], series->latest[i]);
            series->latest[i] = 0;
        }
    }
}

void slices_restart(const struct snapshot *snapshot)
{
    FOR_LIST (series, history.series)
        memset(series->counted, 0, sizeof series->counted);
    if (snapshot)
        absorb(snapshot);
    FOR_LIST (series, history.series)
        memset(series->slices, 0, (history.open + 1) * sizeof series->slices[0]);
    history.open = 0;
    history.starts[0] = launch_time_now();
    history.width = FIRST_WIDTH_NS;
}

void slices_forget_in_child(void)
{
    history.by_key = &index_empty;
    history.series = NULL;
    history.region_rows = (struct key_index){0};
}

/* Slices end on a grid that all ranks share. */
static uint64_t grid_line_after(size_t slice)
{
    return launch_time_next_on_grid(history.starts[slice], history.width);
}

uint64_t slices_due(void)
{
    return grid_line_after(history.open);
}

static void move_slice(struct series *series, size_t from, size_t to)
{
    for (int i = 0; i < QUANTITIES; i++) {
        if (to != DROPPED)
            series->slices[to][i] += series->slices[from][i];
        series->slices[from][i] = 0;
    }
}

/* `targets` says where each slice goes, which is never to a later position. */
static void rearrange(const size_t *targets)
{
    FOR_LIST (series, history.series)
        for (size_t from = 0; from <= history.open; from++)
            if (targets[from] != from)
                move_slice(series, from, targets[from]);
    for (size_t from = 0; from <= history.open; from++) {
        bool is_first_of_target = from == 0 || targets[from] != targets[from - 1];
        if (targets[from] != DROPPED && is_first_of_target)
            history.starts[targets[from]] = history.starts[from];
    }
    history.open = targets[history.open];
}

static void drop_oldest(void)
{
    size_t targets[LIMIT_SLICES] = {DROPPED};
    for (size_t i = 1; i <= history.open; i++)
        targets[i] = i - 1;
    rearrange(targets);
}

/* Neighbours merge if the wider grid has no line between their starts. */
static void double_width(void)
{
    size_t targets[LIMIT_SLICES] = {0};
    history.width *= 2;
    for (size_t i = 1; i <= history.open; i++) {
        bool merges = grid_line_after(i) == grid_line_after(i - 1);
        targets[i] = merges ? targets[i - 1] : targets[i - 1] + 1;
    }
    rearrange(targets);
}

/* A ring buffer keeps its resolution, once a few slices cover its window. */
static void make_room(void)
{
    if (settings.ring_buffer_s > 0 &&
        history.width * SLICES_IN_RING_WINDOW >= seconds_to_ns(settings.ring_buffer_s))
        drop_oldest();
    else
        double_width();
}

void slices_cut(const struct snapshot *snapshot)
{
    absorb(snapshot);
    /* A pause, however long, takes one slice: the second empty one in a row joins the first. */
    uint64_t collected = clock_now();
    bool extends_pause = history.open > 0 && collected == history.collected_at_cut_before;
    if (!extends_pause) {
        while (history.open + 1 == LIMIT_SLICES)
            make_room();
        history.open++;
    }
    history.starts[history.open] = launch_time_now();
    history.collected_at_cut_before = history.collected_at_last_cut;
    history.collected_at_last_cut = collected;
}

static void add_sums(struct snapshot *snapshot, size_t slice, size_t slice_row)
{
    FOR_LIST (series, history.series) {
        const uint64_t *sums = series->slices[slice];
        size_t region = key_index_find(&history.region_rows, series->region);
        if (region == NO_ROW || !(sums[CALLS] || sums[TIME] || sums[RECEIVED]))
            continue;
        struct slice_sum_row row = {.slice = slice_row,
                                    .region = region,
                                    .calls = sums[CALLS],
                                    .time_us = sums[TIME],
                                    .bytes_sent = sums[SENT],
                                    .bytes_received = sums[RECEIVED],
                                    .function = series->function};
        snapshot_add_row(snapshot, SECTION_SLICE_SUMS, &row, 0);
    }
}

void slices_add_rows(struct snapshot *snapshot, uint64_t from_ns)
{
    absorb(snapshot);
    bool is_indexed = snapshot_index(snapshot, SECTION_REGIONS, &history.region_rows);
    const struct process_row *process = snapshot->record.process.rows;
    uint64_t span_end_ns = process->span_start_ns + process->elapsed_ns;
    for (size_t slice = 0; is_indexed && slice <= history.open; slice++) {
        struct slice_row row = {.start_ns = history.starts[slice]};
        row.end_ns =
            slice < history.open ? history.starts[slice + 1] : LARGER(span_end_ns, row.start_ns);
        if (row.end_ns > from_ns)
            add_sums(snapshot, slice, snapshot_add_row(snapshot, SECTION_SLICES, &row, 0));
    }
    snapshot_publish(snapshot);
}
