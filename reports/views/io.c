/* Time that goes on files. It has a finding, but no table of its own. */
#include "reports/views/all_views.h"

/* The fixes halve the traffic, and so its time. */
#define SHARE_SAVED 0.5

/* Time in the kernel is put down to files only if a rank moves more than this for each second of
 * it. */
#define BYTES_PER_KERNEL_SECOND 1e8

static bool find_mpi_io(const struct finder *finder, const struct table *summary)
{
    double seconds = table_first_number(summary, "mpi_io_mean_s");
    double saving = SHARE_SAVED * seconds;
    if (saving < finder_threshold(finder))
        return false;
    const char *evidence =
        intern_format("Each rank spends %s in MPI-IO.", format_duration(seconds));
    finder_add(finder,
               (struct finding){.kind = "io",
                                .saving = saving,
                                .evidence = evidence,
                                .fix = "Writing half as often, or in larger collective pieces,"});
    return true;
}

static double mean_kernel_seconds(const struct table *hotspots)
{
    double seconds = 0;
    FOR_ROWS (row, hotspots->rows)
        if (strcmp(table_text(hotspots, row, "function"), KERNEL_LABEL) == 0)
            seconds += table_number(hotspots, row, "self_mean_s");
    return seconds;
}

/* Other reads and writes are not timed, so this goes by time in the kernel beside many bytes. */
static void find_plain_io(const struct finder *finder, const struct table *summary)
{
    double kernel = mean_kernel_seconds(sheet_part(finder->sheet, &hotspots_view));
    double bytes =
        table_first_number(summary, "bytes_read") + table_first_number(summary, "bytes_written");
    double saving = SHARE_SAVED * kernel;
    bool is_for_files = bytes / finder->ranks > BYTES_PER_KERNEL_SECOND * kernel;
    if (!is_for_files || saving < ROUGH_MARGIN * finder_threshold(finder))
        return;
    const char *evidence =
        intern_format("The ranks read and write %s, and each spends %s in the kernel.",
                      format_bytes(bytes), format_duration(kernel));
    finder_add(finder, (struct finding){.kind = "io",
                                        .saving = saving,
                                        .evidence = evidence,
                                        .fix = "Moving half as much"});
}

/* MPI-IO also spends time in the kernel, which must not be reported twice. */
static void find(const struct finder *finder)
{
    const struct table *summary = sheet_part(finder->sheet, &summary_view);
    if (!find_mpi_io(finder, summary))
        find_plain_io(finder, summary);
}

const struct view io_view = {
    .name = "io",
    .options = NOT_A_COMMAND | NOT_ON_PAGE,
    .findings = {.find = find, .needs = VIEW_CHOICES({&hotspots_view})},
};
