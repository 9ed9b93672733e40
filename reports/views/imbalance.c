#include <math.h>

#include "reports/views/tree.h"

enum { USEFUL, MPI_UNKNOWN, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    for (size_t i = 0; i < profile->regions.count; i++) {
        const struct profile_region *region = &profile->regions.rows[i];
        const struct region_row *stored = &profile->record->regions.rows[i];
        /* The whole program's row follows the definition of load balance. */
        if (!region_is_shown(profile, i) ||
            (stored->kind == REGION_ROOT && !region->thread->is_main))
            continue;
        struct fold_row *row = fold_row(fold, profile, NULL, region_key(region));
        fold_add(row, USEFUL, difference(stored->time_ns, region->mpi_ns));
        fold_add(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"region"},
        {"name", PLAIN, NOT_IN_TEXT},
        {"useful_mean_s", SECONDS},
        {"useful_max_s", SECONDS},
        {"slowest_rank"},
        {"load_balance", RATIO},
        {"lost_mean_s", SECONDS},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0) {
        /* A rank that never enters a region does none of its work. */
        double mean = sum_of(row, USEFUL) / (double)sheet_ranks_able(sheet, row),
               max = max_of(row, USEFUL);
        bool known = !sum_of(row, MPI_UNKNOWN);
        double weight = sheet->query->per_rank ? max : max - mean;
        SHEET_ADD(sheet, &row->key, row->key.text[TREE_PARENT] ? weight : INFINITY,
                  text_value(row->key.text[TREE_PATH]), text_value(row->key.text[TREE_NAME]),
                  value_if(known, seconds_value(mean)), value_if(known, seconds_value(max)),
                  value_if(known && max > 0, integer_value(row->statistics[USEFUL].max_rank)),
                  value_if(known, ratio_value(mean, max)),
                  value_if(known, seconds_value(max - mean)));
    }
    sheet_sort(sheet);
}

const struct view imbalance_view = {
    "imbalance",
    "how evenly each region's work is spread over the ranks",
    TAKES_WINDOW | COMPARES_RANKS,
    {.process = true},
    STATISTICS,
    add,
    finish,
};
