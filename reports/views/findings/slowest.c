/* Sets the slowest rank's own tables against the job's means. */
#include <inttypes.h>

#include "reports/render/terminal.h"
#include "reports/views/findings/finder.h"

struct mean {
    const char *key;
    double seconds;
};

typedef double measure(const struct table *table, const struct row *row);

static double useful_in_region(const struct table *imbalance, const struct row *row)
{
    return table_number(imbalance, row, "useful_mean_s");
}

static double useful_in_function(const struct table *hotspots, const struct row *row)
{
    return table_number(hotspots, row, "total_s") - table_number(hotspots, row, "mpi_s") -
           table_number(hotspots, row, "children_s");
}

static struct map means_of(const struct table *table, const char *name_column, measure *useful,
                           double ranks)
{
    struct map means = MAP_OF(struct mean);
    FOR_ROWS (row, table->rows) {
        const char *name = table_text(table, row, name_column);
        ((struct mean *)map_obtain(&means, &name))->seconds += useful(table, row) / ranks;
    }
    return means;
}

struct suspect {
    const char *name;
    double excess, score;
};

/* The innermost that holds most of the rank's excess; failing that, the one that holds most of it.
 */
static void consider(const struct finder *finder, struct map *means, struct suspect *best,
                     const char *name, double seconds)
{
    double excess = seconds - ((const struct mean *)map_obtain(means, &name))->seconds;
    double score = excess > finder->imbalance / 2 ? finder->imbalance + 1 / seconds : excess;
    /* A caller with no time of its own ties with its callee, which comes first and must stay. */
    if (excess > finder->imbalance / 5 && score > best->score * (1 + 1e-9))
        *best = (struct suspect){name, excess, score};
}

static struct suspect find_region(const struct finder *finder, uint64_t rank)
{
    const struct table *own = finder->sheet->of_rank(finder->sheet, &imbalance_view, rank);
    struct map means = means_of(part(finder, IMBALANCE), "region", useful_in_region, 1);
    struct suspect best = {0};
    FOR_ROWS (row, own->rows)
        if (table_text(own, row, "region") != intern(WHOLE_PROGRAM))
            consider(finder, &means, &best, table_text(own, row, "region"),
                     useful_in_region(own, row));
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

static struct suspect find_function(const struct finder *finder, uint64_t rank)
{
    const struct table *own = finder->sheet->of_rank(finder->sheet, &hotspots_view, rank);
    struct map means =
        means_of(part(finder, HOTSPOTS), "function", useful_in_function, finder->ranks);
    struct suspect best = {0};
    FOR_ROWS (row, own->rows)
        if (is_users_code(table_text(own, row, "function"), table_text(own, row, "module")))
            consider(finder, &means, &best, table_text(own, row, "function"),
                     useful_in_function(own, row));
    map_clear(&means);
    return best;
}

static const char *explain_by_counters(const struct finder *finder, uint64_t rank)
{
    const struct table *own = finder->sheet->of_rank(finder->sheet, &effort_view, rank);
    double off_core = table_sum(own, "off_core_s"),
           mean = first_number(finder, EFFORT, "instructions");
    if (off_core - first_number(finder, EFFORT, "off_core_s") > finder->imbalance / 2)
        return intern_format(" It is off its core for %s: asleep, in I/O, or sharing the core.",
                             format_duration(off_core));
    if (!mean)
        return "";
    double more_work = table_sum(own, "instructions") / mean - 1;
    if (more_work > finder->imbalance / first_number(finder, SUMMARY, "useful_mean_s") / 2)
        return intern_format(" It has more work: %.0f%% more instructions than the mean.",
                             100 * more_work);
    return " It runs no more instructions than the others, only more slowly: look at its host and "
           "its memory.";
}

const char *explain_slowest_rank(const struct finder *finder, uint64_t rank)
{
    const struct table *summary = part(finder, SUMMARY);
    const char *program = table_text(summary, summary->rows.rows, "slowest_program");
    const char *who =
        intern_format("Rank %" PRIu64 "%s", rank, program ? intern_format(" (%s)", program) : "");
    struct suspect region = find_region(finder, rank), function = find_function(finder, rank);
    const char *more = format_duration((function.name ? function.excess : finder->imbalance) *
                                       finder->ranks / (finder->ranks - 1));
    const char *where = region.name ? intern_format(" (region %s)", region.name) : "",
               *how = explain_by_counters(finder, rank);
    return function.name
               ? intern_format("%s spends %s more in %s%s.%s", who, more, function.name, where, how)
               : intern_format("%s works %s longer than the others%s.%s", who, more, where, how);
}

enum { OFF_CORE, INSTRUCTIONS, STATISTICS };

static void add_effort(struct fold *fold, struct profile *profile)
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

static void finish_effort(struct sheet *sheet)
{
    static const struct column columns[] = {{"off_core_s"}, {"instructions"}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, 0, seconds_value(mean_of(row, OFF_CORE)),
                  real_value(mean_of(row, INSTRUCTIONS)));
}

const struct view effort_view = {"effort",   NULL,         0, {.counts = true}, STATISTICS,
                                 add_effort, finish_effort};
