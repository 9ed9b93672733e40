#include "src/runtime/assembly/output/slices.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"

enum { CALLS, MICROSECONDS, SENT, RECEIVED, QUANTITIES };
enum { FIRST_WIDTH_NS = 1 << 25, SLICES_IN_RING_WINDOW = 24 };

/* A region's own time, or one function's calls within it. */
struct series {
    struct series *next;
    uintptr_t region;
    const char *function;
    uint64_t latest[QUANTITIES], counted[QUANTITIES];
    uint64_t slices[LIMIT_SLICES][QUANTITIES];
};

static struct arena arena;
static struct index *by_key = &index_empty;
static struct series *all_series;
static uint64_t starts[LIMIT_SLICES], width = FIRST_WIDTH_NS;
static size_t open_slice;
static uint64_t collected_at_cut[2]; /* the latest first */
static struct buffer lookup;

static void add_to_series(uintptr_t region, const char *function,
                          const uint64_t amounts[QUANTITIES])
{
    uint64_t key = region ^ (uintptr_t)function * UINT64_C(0xd6e8feb86659fd93);
    struct series *series = index_find(by_key, key);
    if (!series && (amounts[CALLS] || amounts[MICROSECONDS] >= 1000) &&
        (series = index_add_new(&by_key, &arena, key, sizeof *series))) {
        series->region = region;
        series->function = function;
        LIST_PUSH(all_series, series);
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
        add_to_series(regions[row - record->regions.rows], NULL,
                      (uint64_t[QUANTITIES]){row->calls, row->self_ns});
    FOR_ROWS (row, record->calls) {
        const struct site_row *site = &record->sites.rows[row->site];
        add_to_series(regions[site->region], site->function,
                      (uint64_t[]){row->calls, row->time_ns, row->bytes_sent, row->bytes_received});
    }
    FOR_LIST (series, all_series) {
        series->latest[MICROSECONDS] /= 1000;
        for (int i = 0; i < QUANTITIES; i++) {
            series->slices[open_slice][i] += difference(series->latest[i], series->counted[i]);
            series->counted[i] = LARGER(series->counted[i], series->latest[i]);
            series->latest[i] = 0;
        }
    }
}

void slices_restart(const struct snapshot *snapshot)
{
    FOR_LIST (series, all_series)
        memset(series->counted, 0, sizeof series->counted);
    if (snapshot)
        absorb(snapshot);
    FOR_LIST (series, all_series)
        memset(series->slices, 0, (open_slice + 1) * sizeof series->slices[0]);
    open_slice = 0;
    starts[0] = launch_time_now();
    width = FIRST_WIDTH_NS;
}

void slices_forget_in_child(void)
{
    by_key = &index_empty;
    all_series = NULL;
    lookup = (struct buffer){0};
}

uint64_t slices_due(void)
{
    return launch_time_next_on_grid(starts[open_slice], width);
}

/* `targets` says where each slice goes; LIMIT_SLICES drops it. */
static void rearrange(const size_t *targets)
{
    FOR_LIST (series, all_series)
        for (size_t from = 0; from <= open_slice; from++)
            for (int i = 0; i < QUANTITIES && targets[from] != from; i++) {
                if (targets[from] < LIMIT_SLICES)
                    series->slices[targets[from]][i] += series->slices[from][i];
                series->slices[from][i] = 0;
            }
    for (size_t from = 0; from <= open_slice; from++)
        if (targets[from] < LIMIT_SLICES && (from == 0 || targets[from] != targets[from - 1]))
            starts[targets[from]] = starts[from];
    open_slice = targets[open_slice];
}

/* Neighbours merge as the run grows. A ring buffer keeps its resolution and drops the oldest. */
static void make_room(void)
{
    size_t targets[LIMIT_SLICES] = {0};
    bool drops = settings.ring_buffer_s > 0 &&
                 width * SLICES_IN_RING_WINDOW >= seconds_to_ns(settings.ring_buffer_s);
    width *= drops ? 1 : 2;
    for (size_t i = 0; i <= open_slice; i++)
        if (drops)
            targets[i] = i ? i - 1 : LIMIT_SLICES;
        else if (i)
            targets[i] = targets[i - 1] + (launch_time_next_on_grid(starts[i], width) !=
                                           launch_time_next_on_grid(starts[i - 1], width));
    rearrange(targets);
}

void slices_cut(const struct snapshot *snapshot)
{
    absorb(snapshot);
    /* A pause, however long, takes one slice. */
    uint64_t collected = clock_now();
    bool extends_pause = open_slice > 0 && collected == collected_at_cut[1];
    while (!extends_pause && open_slice + 1 == LIMIT_SLICES)
        make_room();
    open_slice += !extends_pause;
    starts[open_slice] = launch_time_now();
    collected_at_cut[1] = collected_at_cut[0];
    collected_at_cut[0] = collected;
}

void slices_add_rows(struct snapshot *snapshot, uint64_t from_ns)
{
    absorb(snapshot);
    struct index *regions = snapshot_index(snapshot, SECTION_REGIONS, &lookup);
    const struct process_row *process = snapshot->record.process.rows;
    uint64_t end_ns = process->span_start_ns + process->elapsed_ns;
    for (size_t slice = 0, row = 0; regions && slice <= open_slice; slice++) {
        uint64_t end = slice < open_slice ? starts[slice + 1] : LARGER(end_ns, starts[slice]);
        if (end <= from_ns)
            continue;
        snapshot_add_row(snapshot, SECTION_SLICES, &(struct slice_row){starts[slice], end}, 0);
        FOR_LIST (series, all_series) {
            const uint64_t *sums = series->slices[slice];
            uintptr_t region = index_get(regions, series->region);
            if (region && (sums[CALLS] || sums[MICROSECONDS] || sums[RECEIVED]))
                snapshot_add_row(snapshot, SECTION_SLICE_SUMS,
                                 &(struct slice_sum_row){row, region - 1, sums[CALLS],
                                                         sums[MICROSECONDS], sums[SENT],
                                                         sums[RECEIVED], series->function},
                                 0);
        }
        row++;
    }
    snapshot_publish(snapshot);
}
