/* A few sentences on what is worth fixing, drawn from the other views' tables. */
#include <math.h>

#include "reports/render/terminal.h"
#include "reports/views/findings/finder.h"

/* Of the run; anything less is noise, or not worth a user's time. */
#define WORTH_A_SHARE 0.05
#define WORTH_SECONDS 0.005

static bool is_worthwhile(const struct finder *finder, double saving)
{
    return saving >= fmax(WORTH_A_SHARE * finder->span, WORTH_SECONDS);
}

static void add_finding(const struct finder *finder, const char *kind, double saving,
                        const char *evidence, const char *fix)
{
    const char *program = finder->sheet->query->program;
    saving = fmin(saving, finder->span);
    SHEET_ADD(
        finder->sheet, &(struct key){0}, saving, text_value(kind), real_value(saving),
        text_value(program),
        text_value(intern_format("%s%s %s would save about %s of %s.",
                                 program ? intern_format("Within %s: ", program) : "", evidence,
                                 fix, format_duration(saving), format_duration(finder->span))));
}

static const char *place_of(const struct table *table, const struct row *row)
{
    const char *location = table_text(table, row, "location");
    return location && !strstr(location, "+0x") ? location : table_text(table, row, "caller");
}

static const char *describe_wait(const struct finder *finder, double slowest)
{
    const struct table *waits = part(finder, WAITS);
    const struct row *row = waits->rows.rows;
    double wait = first_number(finder, WAITS, "wait_s");
    if (wait / finder->ranks < finder->imbalance / 5)
        return "";
    const char *where =
        intern_format("in %s at %s", table_text(waits, row, "function"), place_of(waits, row));
    if (table_number(waits, row, "late_rank") != slowest ||
        table_number(waits, row, "late_share") < 0.25 ||
        table_number(waits, row, "waiting_rank") == slowest)
        return intern_format("Ranks wait %s on average for busier ones, %s. ",
                             format_duration(wait / finder->ranks), where);
    return intern_format("Rank %.0f waits %s for rank %.0f, %s. ",
                         table_number(waits, row, "waiting_rank"),
                         format_duration(table_number(waits, row, "time_max_s") * wait /
                                         table_number(waits, row, "time_s")),
                         slowest, where);
}

static void find_imbalance(const struct finder *finder)
{
    if (finder->ranks < 2 || !is_worthwhile(finder, finder->imbalance))
        return;
    double slowest = first_number(finder, SUMMARY, "slowest_rank");
    add_finding(finder, "imbalance", finder->imbalance,
                intern_format("%s%s", describe_wait(finder, slowest),
                              explain_slowest_rank(finder, (uint64_t)slowest)),
                "Even work");
}

/* Waiting that uneven totals do not explain: ranks are late in turn, or work one after another. */
static void find_waits(const struct finder *finder)
{
    const struct table *waits = part(finder, WAITS);
    double mean_wait = table_sum(waits, "wait_s") / finder->ranks;
    double saving = fmin(mean_wait - finder->imbalance,
                         finder->span - first_number(finder, SUMMARY, "useful_max_s"));
    if (!is_worthwhile(finder, saving / 2))
        return;
    const struct row *row = waits->rows.rows;
    double share = table_number(waits, row, "late_share"),
           late = table_number(waits, row, "late_rank");
    add_finding(
        finder, "wait", saving,
        intern_format(
            "Ranks wait %s each for a late rank, most of all in %s at %s, %s.",
            format_duration(mean_wait), table_text(waits, row, "function"), place_of(waits, row),
            share > 0.75
                ? intern_format("for rank %.0f", late)
                : intern_format(
                      "where the late rank changes from step to step (rank %.0f causes %.0f%%)",
                      late, 100 * share)),
        "Evening out each step, or working while messages travel,");
}

static void find_small_messages(const struct finder *finder)
{
    enum { SMALL_BYTES = 1024, MANY_A_SECOND = 50000 };
    const struct table *sizes = part(finder, SIZES);
    double messages = 0;
    FOR_ROWS (row, sizes->rows)
        if (table_number(sizes, row, "size_max_bytes") <= SMALL_BYTES &&
            table_number(sizes, row, "bytes_sent") &&
            strcasestr(table_text(sizes, row, "function"), "send"))
            messages += table_number(sizes, row, "calls") / finder->ranks;
    double transfer = first_number(finder, SUMMARY, "mpi_mean_s") -
                      table_sum(part(finder, WAITS), "wait_s") / finder->ranks;
    if (messages >= MANY_A_SECOND * finder->span && is_worthwhile(finder, transfer / 4))
        add_finding(
            finder, "messages", transfer / 2,
            intern_format(
                "Each rank sends %.0f messages of at most 1 KiB, and spends %s transferring.",
                messages, format_duration(transfer)),
            "Half as many, twice as large,");
}

static void find_openmp(const struct finder *finder)
{
    const struct table *openmp = part(finder, OPENMP);
    double gain = table_sum(openmp, "gain_mean_s"),
           threads = first_number(finder, SUMMARY, "threads_max");
    if (is_worthwhile(finder, gain / 2))
        add_finding(finder, "openmp", gain,
                    intern_format(
                        "OpenMP threads wait %s at barriers, most in the parallel construct at %s.",
                        format_duration(table_sum(openmp, "wait_s")),
                        place_of(openmp, openmp->rows.rows)),
                    "Even work, as with schedule(dynamic),");
    double serial = first_number(finder, SUMMARY, "serial_mean_s"),
           saving = threads > 1 ? serial * (1 - 1 / threads) : 0;
    if (is_worthwhile(finder, saving / 2))
        add_finding(
            finder, "openmp", saving,
            intern_format("One thread of %.0f works alone for %s, outside parallel constructs.",
                          threads, format_duration(serial)),
            "Making that code parallel");
}

/* Waits on conditions, barriers and joins are how threads rest, and no sign of contention. */
static void find_locks(const struct finder *finder)
{
    const struct table *locks = part(finder, LOCKS), *placement = part(finder, PLACEMENT);
    double threads = table_sum(placement, "threads");
    FOR_ROWS (row, locks->rows) {
        const char *function = table_text(locks, row, "function"),
                   *object = table_text(locks, row, "object");
        double wait = table_number(locks, row, "wait_s");
        if (!(strstr(function, "lock") || strstr(function, "critical")) ||
            strstr(function, "cond") || !is_worthwhile(finder, wait / threads))
            continue;
        add_finding(finder, "locks", wait / threads,
                    intern_format("Threads are blocked for %s in %s%s%s, at %s.",
                                  format_duration(wait), function, object ? " on " : "",
                                  object ? object : "", place_of(locks, row)),
                    "Holding it for less time, or splitting it,");
        return;
    }
}

static void find_placement(const struct finder *finder)
{
    const struct table *placement = part(finder, PLACEMENT);
    const struct row *worst = NULL;
    FOR_ROWS (row, placement->rows)
        if (table_number(placement, row, "lost_s") >
            (worst ? table_number(placement, worst, "lost_s") : 0))
            worst = row;
    if (!worst || !is_worthwhile(finder, table_number(placement, worst, "lost_s")))
        return;
    FOR_ROWS (note, placement->notes.list)
        if (strstr(*note, table_text(placement, worst, "remedy"))) {
            add_finding(finder, "placement", table_number(placement, worst, "lost_s"), *note,
                        "That");
            return;
        }
}

static void find_io(const struct finder *finder)
{
    const struct table *hotspots = part(finder, HOTSPOTS);
    double mpi_io = first_number(finder, SUMMARY, "mpi_io_mean_s"), kernel = 0;
    double bytes = first_number(finder, SUMMARY, "bytes_read") +
                   first_number(finder, SUMMARY, "bytes_written");
    FOR_ROWS (row, hotspots->rows)
        kernel += strcmp(table_text(hotspots, row, "function"), KERNEL_LABEL) == 0
                      ? table_number(hotspots, row, "self_mean_s")
                      : 0;
    const char *amount = format_value(real_value(bytes), BYTES, 0);
    if (is_worthwhile(finder, mpi_io / 2))
        add_finding(finder, "io", mpi_io / 2,
                    intern_format("Each rank spends %s in MPI-IO.", format_duration(mpi_io)),
                    "Writing half as often, or in larger collective pieces,");
    else if (is_worthwhile(finder, kernel / 4) && bytes / finder->ranks > 1e8 * kernel)
        add_finding(finder, "io", kernel / 2,
                    intern_format("The ranks read and write %s, and each spends %s in the kernel.",
                                  amount, format_duration(kernel)),
                    "Moving half as much");
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"kind"}, {"saving_s", SECONDS}, {"program", PLAIN, NOT_IN_TEXT}, {"text", PLAIN, WRAPPED}};
    SHEET_BEGIN(sheet, columns);
    struct finder finder = {sheet};
    finder.span = first_number(&finder, SUMMARY, "collected_max_s");
    finder.ranks = first_number(&finder, SUMMARY, "ranks");
    finder.imbalance = first_number(&finder, SUMMARY, "useful_max_s") -
                       first_number(&finder, SUMMARY, "useful_mean_s");
    if (!sheet->coverage->is_repeated)
        find_imbalance(&finder);
    find_waits(&finder);
    find_small_messages(&finder);
    find_openmp(&finder);
    find_locks(&finder);
    find_placement(&finder);
    find_io(&finder);
    sheet_sort(sheet);
    if (sheet->table->rows.count)
        notes_add(&sheet->table->notes, "Savings are estimates, and may overlap.");
}

const struct view findings_view = {
    "findings",
    "what is worth fixing, by the time that it would save",
    WHOLE_JOB_ONLY | ALSO_BY_PROGRAM,
    {.process = true},
    0,
    NULL,
    finish,
    (const struct view_choice[]){{&summary_view},
                                 {&waits_view},
                                 {&imbalance_view},
                                 {&hotspots_view},
                                 {&effort_view},
                                 {&mpi_view, BY_SIZE},
                                 {&openmp_view},
                                 {&locks_view},
                                 {&placement_view},
                                 {0}},
};
