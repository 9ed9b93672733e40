#include "reports/commands/longest_time.h"

#include "reports/views/all_views.h"

struct value longest_time(struct analysis *analysis)
{
    const struct table *regions = analysis_table(analysis, &regions_view);
    double seconds = table_first_number(analysis_table(analysis, &summary_view), "collected_max_s");
    /* A region may lie on other threads than the main one. */
    if (analysis->query->region)
        FOR_ROWS (row, regions->rows)
            seconds = LARGER(seconds, table_number(regions, row, "time_max_s"));
    return value_if(analysis->found_region, real_value(seconds));
}
