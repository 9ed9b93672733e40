#include "reports/views/all_views.h"
#include "reports/views/tree.h"

enum { CALLS, THREADS, TIME, SELF, MPI, MPI_UNKNOWN, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    for (size_t i = 0; i < profile->regions.count; i++) {
        const struct profile_region *region = &profile->regions.rows[i];
        const struct region_row *stored = &profile->record->regions.rows[i];
        if (!region_is_shown(profile, i))
            continue;
        bool is_root = stored->kind == REGION_ROOT;
        bool is_idle = is_root && !region->thread->is_main && !stored->time_ns;
        if (is_idle && !profile->query->per_thread)
            continue;
        struct fold_row *row = fold_row(fold, profile, region->thread, region_key(region));
        if (is_root)
            fold_count_if(row, CALLS, region->thread->is_main);
        else
            fold_add(row, CALLS, stored->calls);
        fold_add(row, THREADS, stored->threads);
        fold_add(row, TIME, stored->time_ns);
        fold_add(row, SELF, stored->self_ns);
        fold_add(row, MPI, region->mpi_ns);
        fold_count_if(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"region", PLAIN, NOT_IN_TEXT},
        {"domain", PLAIN, NOT_IN_TEXT},
        {"name", PLAIN, INDENTED},
        {"calls"},
        {"ranks"},
        {"threads"},
        {"time_s", SECONDS},
        {"self_s", SECONDS},
        {"mpi_s", SECONDS},
        {"time_min_s", SECONDS, NOT_IN_TEXT},
        {"time_mean_s", SECONDS, NOT_IN_TEXT},
        {"time_max_s", SECONDS},
    };
    SHEET_BEGIN(sheet, columns);
    tree_rows rows = tree_order(sheet->fold, TIME);
    FOR_ROWS (at, rows) {
        const struct fold_row *row = at->row;
        const struct key *key = &row->key;
        SHEET_ADD(sheet, key, sum_of(row, TIME), text_value(key->text[TREE_PATH]),
                  text_value(key->text[TREE_DETAIL]), text_value(key->text[TREE_NAME]),
                  total_value(row, CALLS), integer_value(row->ranks), total_value(row, THREADS),
                  seconds_value(sum_of(row, TIME)), seconds_value(sum_of(row, SELF)),
                  value_if(!sum_of(row, MPI_UNKNOWN), seconds_value(sum_of(row, MPI))),
                  seconds_value((double)row->statistics[TIME].min),
                  seconds_value(mean_of(row, TIME)), seconds_value(max_of(row, TIME)))
            ->depth = at->depth;
    }
    free(rows.rows);
}

const struct view regions_view = {
    .name = "regions",
    .help = "time in each marked region",
    .options = TAKES_PER_THREAD | TAKES_WINDOW,
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "regions", .scopes = OF_JOB | OF_RANK, .rows_max = 1600}),
};
