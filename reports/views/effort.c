/* One row, for the imbalance finding: the mean rank's time off its core, and its instructions. */
#include "reports/views/all_views.h"

enum { OFF_CORE, INSTRUCTIONS, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    struct fold_row *row = fold_shared_row(fold, (struct key){0});
    FOR_ROWS (count, record->counts) {
        const struct profile_region *region = &profile->regions.rows[count->region];
        const char *event = record->events.rows[count->event].name;
        if (!region->is_top || !region->thread->is_main)
            continue;
        if (strcmp(event, "cpu-time") == 0)
            fold_add(row, OFF_CORE,
                     difference(record->regions.rows[count->region].time_ns, count->value));
        if (strcmp(event, "PAPI_TOT_INS") == 0)
            fold_add(row, INSTRUCTIONS, count->value);
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {{"off_core_s"}, {"instructions"}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, 0, seconds_value(mean_of(row, OFF_CORE)),
                  real_value(mean_of(row, INSTRUCTIONS)));
}

const struct view effort_view = {
    .name = "effort",
    .options = NOT_A_COMMAND | NOT_ON_PAGE,
    .sections = {.counts = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
};
