/* The page's heat map: each rank's share of time in MPI, as the run goes on. */
#include "reports/fold/window.h"
#include "reports/views/all_views.h"

enum { HEAT_COLUMNS = 64 };

/* A fold holds integers, so a share is kept in this many parts. */
enum { PARTS = 10000 };

static uint64_t column_ns(const struct query *query)
{
    return query->extent.elapsed_ns / HEAT_COLUMNS + 1;
}

/* The two add up to PARTS. A fold names the rank of a maximum only, so the second is there to name
 * the rank that has least of the first. */
enum { MPI_PARTS, USEFUL_PARTS, STATISTICS };
enum { BIN, COLUMN };

/* Time counts from the start of each rank's span. */
static void add(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    double collected[LIMIT_SLICES] = {0}, mpi[LIMIT_SLICES] = {0};
    FOR_ROWS (sum, record->slice_sums) {
        const struct profile_region *region = &profile->regions.rows[sum->region];
        if (sum->slice >= LIMIT_SLICES || !region->selected || !region->thread->is_main ||
            record->regions.rows[sum->region].kind == REGION_OVERLAPPED)
            continue;
        if (*sum->function)
            mpi[sum->slice] += (double)sum->time_us;
        else
            collected[sum->slice] += (double)sum->time_us;
    }
    uint64_t width = column_ns(profile->query),
             bin = profile->process->rank / query_ranks_in_bin(profile->query);
    size_t first = 0, count = SMALLER(record->slices.count, LIMIT_SLICES);
    for (uint64_t column = 0, from = profile->process->span_start_ns; column < HEAT_COLUMNS;
         column++, from += width) {
        double in_mpi = 0, all = 0;
        while (first < count && record->slices.rows[first].end_ns <= from)
            first++;
        for (size_t slice = first;
             slice < count && record->slices.rows[slice].start_ns < from + width; slice++) {
            double share = window_share(&record->slices.rows[slice], from, from + width);
            in_mpi += share * mpi[slice];
            all += share * collected[slice];
        }
        if (all <= 0)
            continue;
        struct fold_row *row = fold_shared_row(fold, (struct key){.number = {bin, column}});
        uint64_t parts = (uint64_t)(SMALLER(in_mpi / all, 1) * PARTS);
        fold_add(row, MPI_PARTS, parts);
        fold_add(row, USEFUL_PARTS, PARTS - parts);
    }
}

/* The rank shown for a bin is the one furthest from its mean, so that an outlier stays visible. */
static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {{"first_rank"}, {"last_rank"}, {"start_s"},
                                            {"end_s"},      {"rank"},      {"mpi_share"}};
    SHEET_BEGIN(sheet, columns);
    uint64_t size = query_ranks_in_bin(sheet->query), width = column_ns(sheet->query);
    FOR_FOLD (row, sheet->fold, 0) {
        const struct statistic *mpi = &row->statistics[MPI_PARTS];
        bool is_high = (double)(mpi->max + mpi->min) > 2 * mean_of(row, MPI_PARTS);
        uint64_t first = row->key.number[BIN] * size, start = row->key.number[COLUMN] * width;
        SHEET_ADD(sheet, &row->key, 0, integer_value(first),
                  integer_value(SMALLER(first + size, sheet->coverage->ranks_expected) - 1),
                  seconds_value((double)start), seconds_value((double)(start + width)),
                  integer_value(is_high ? mpi->max_rank : row->statistics[USEFUL_PARTS].max_rank),
                  real_value((double)(is_high ? mpi->max : mpi->min) / PARTS));
    }
}

const struct view heat_view = {
    .name = "heat",
    .options = NOT_A_COMMAND,
    .sections = {.slice_sums = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "heat", .scopes = OF_JOB | OF_REGION}),
};
