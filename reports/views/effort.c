/* Whether a slow rank did more work or did it more slowly. A part of the findings. */
#include "reports/views/view.h"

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
    static const struct column columns[] = {{"off_core_mean_s"},  {"off_core_max_s"},
                                            {"off_core_rank"},    {"instructions_mean"},
                                            {"instructions_max"}, {"instructions_rank"}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, 0, seconds_value(mean_of(row, OFF_CORE)),
                  seconds_value(max_of(row, OFF_CORE)),
                  integer_value(row->statistics[OFF_CORE].max_rank),
                  real_value(mean_of(row, INSTRUCTIONS)), real_value(max_of(row, INSTRUCTIONS)),
                  integer_value(row->statistics[INSTRUCTIONS].max_rank));
}

const struct view effort_view = {"effort",   NULL, 0,     SECTION_BIT(SECTION_COUNTS),
                                 STATISTICS, add,  finish};
