#include "reports/views/slowest.h"

#include <inttypes.h>

#include "reports/analysis/analysis.h"
#include "reports/views/all_views.h"

/* Shares of the job's imbalance: the least that is worth naming, and what counts as most of it. */
#define NOTABLE_SHARE 0.2
#define MOST 0.5

/* Times that differ by less than this share are the same but for rounding. */
#define ROUNDING 1e-9

/* The mean rank's useful time in a region or function. */
struct mean {
    const char *key; /* its name */
    double seconds;
};

static struct mean *mean_named(struct map *means, const char *name)
{
    return map_obtain(means, &name);
}

/* A region or function in which the slowest rank spends more time than the mean rank. */
struct suspect {
    const char *name; /* NULL for none */
    double seconds;   /* the slowest rank's, with what it calls */
    double excess;    /* over the mean */
};

/* Whatever encloses the real cause, up to main(), has its excess too. So among the suspects that
 * hold most of the imbalance, the innermost is best, which is the one with the least time. Among
 * others, the largest excess is. A caller with no time of its own ties with its callee, which comes
 * first in the table and so stays. */
static bool is_better_suspect(const struct finder *finder, struct suspect candidate,
                              struct suspect best)
{
    if (candidate.excess <= NOTABLE_SHARE * finder->imbalance)
        return false;
    double most = MOST * finder->imbalance;
    if (best.excess > most)
        return candidate.excess > most && candidate.seconds < best.seconds * (1 - ROUNDING);
    return candidate.excess > best.excess * (1 + ROUNDING);
}

static void consider(const struct finder *finder, const struct mean *mean, double seconds,
                     struct suspect *best)
{
    struct suspect candidate = {
        .name = mean->key, .seconds = seconds, .excess = seconds - mean->seconds};
    if (is_better_suspect(finder, candidate, *best))
        *best = candidate;
}

static struct suspect find_region(const struct finder *finder, uint64_t rank)
{
    const struct table *job = sheet_part(finder->sheet, &imbalance_view);
    struct map means = MAP_OF(struct mean);
    FOR_ROWS (row, job->rows)
        mean_named(&means, table_text(job, row, "region"))->seconds +=
            table_number(job, row, "useful_mean_s");

    struct table own = analysis_of_rank(finder->sheet, &imbalance_view, rank);
    struct suspect best = {0};
    FOR_ROWS (row, own.rows) {
        const char *region = table_text(&own, row, "region");
        if (region != intern(WHOLE_PROGRAM))
            consider(finder, mean_named(&means, region), table_number(&own, row, "useful_mean_s"),
                     &best);
    }
    table_free(&own);
    map_clear(&means);
    return best;
}

/* The user can change the code that calls these, but not the libraries themselves. */
static bool is_users_code(const char *function, const char *module)
{
    static const char *const system[] = {"libc.",        "libm.",       "libstdc++.",
                                         "libgfortran.", "libpthread.", "libgomp.",
                                         "libomp.",      "ld-",         "linux-vdso"};
    for (size_t i = 0; module && i < COUNT_OF(system); i++)
        if (starts_with(module, system[i]))
            return false;
    return module || strcmp(function, KERNEL_LABEL) == 0;
}

/* With its callees, but without MPI and without the rank's other processes. */
static double useful_in_function(const struct table *hotspots, const struct row *row)
{
    return table_number(hotspots, row, "total_s") - table_number(hotspots, row, "mpi_s") -
           table_number(hotspots, row, "children_s");
}

static struct suspect find_function(const struct finder *finder, uint64_t rank)
{
    const struct table *job = sheet_part(finder->sheet, &hotspots_view);
    struct map means = MAP_OF(struct mean);
    FOR_ROWS (row, job->rows)
        mean_named(&means, table_text(job, row, "function"))->seconds +=
            useful_in_function(job, row) / finder->ranks;

    struct table own = analysis_of_rank(finder->sheet, &hotspots_view, rank);
    struct suspect best = {0};
    FOR_ROWS (row, own.rows) {
        const char *function = table_text(&own, row, "function");
        if (is_users_code(function, table_text(&own, row, "module")))
            consider(finder, mean_named(&means, function), useful_in_function(&own, row), &best);
    }
    table_free(&own);
    map_clear(&means);
    return best;
}

/* A space and a sentence, or nothing if the counters cannot tell. */
static const char *explain_by_counters(const struct finder *finder, uint64_t rank)
{
    struct table own = analysis_of_rank(finder->sheet, &effort_view, rank);
    double off_core = table_first_number(&own, "off_core_s");
    double instructions = table_first_number(&own, "instructions");
    table_free(&own);

    const struct table *mean = sheet_part(finder->sheet, &effort_view);
    if (off_core - table_first_number(mean, "off_core_s") > MOST * finder->imbalance)
        return intern_format(" It is off its core for %s: asleep, in I/O, or sharing the core.",
                             format_duration(off_core));
    double mean_instructions = table_first_number(mean, "instructions");
    if (!mean_instructions)
        return "";
    /* Both are shares of the mean. */
    double more_work = instructions / mean_instructions - 1;
    double more_time =
        finder->imbalance /
        table_first_number(sheet_part(finder->sheet, &summary_view), "useful_mean_s");
    if (more_work > MOST * more_time)
        return intern_format(" It has more work: %.0f%% more instructions than the mean.",
                             100 * more_work);
    return " It runs no more instructions than the others, only more slowly: look at its host and "
           "its memory.";
}

const char *explain_slowest_rank(const struct finder *finder, uint64_t rank)
{
    const struct table *summary = sheet_part(finder->sheet, &summary_view);
    const char *program = table_text(summary, summary->rows.rows, "slowest_program");
    const char *who =
        intern_format("Rank %" PRIu64 "%s", rank, program ? intern_format(" (%s)", program) : "");
    struct suspect region = find_region(finder, rank);
    struct suspect function = find_function(finder, rank);
    const char *where = region.name ? intern_format(" (region %s)", region.name) : "";
    const char *how = explain_by_counters(finder, rank);

    /* The mean includes the rank itself, so it is further from the others than from the mean. */
    double over_mean = function.name ? function.excess : finder->imbalance;
    const char *over_others = format_duration(over_mean * finder->ranks / (finder->ranks - 1));
    if (function.name)
        return intern_format("%s spends %s more in %s%s.%s", who, over_others, function.name, where,
                             how);
    return intern_format("%s works %s longer than the others%s.%s", who, over_others, where, how);
}
