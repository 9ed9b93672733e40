#include <math.h>

#include "reports/views/all_views.h"
#include "reports/views/formula.h"
#include "reports/views/tree.h"
#include "src/common/metrics.h"

enum { ELAPSED, CPU, SPIN, STATISTICS };
/* The first of a record's events. */
enum { CPU_TIME_EVENT = 0 };

struct region_samples {
    uint64_t samples, all_ns, spinning_ns;
};

/* Samples tell how much of a region's CPU time was spinning even where ranks share a core. */
static struct region_samples *sum_samples(const struct record *record)
{
    struct region_samples *sums = xcalloc(record->regions.count + 1, sizeof *sums);
    FOR_ROWS (sample, record->samples) {
        const char *label = record->frames.rows[sample->frame].label;
        sums[sample->region].samples += sample->samples;
        sums[sample->region].all_ns += sample->time_ns;
        if (*label && (starts_with(label, "MPI") || strcmp(label, OPENMP_WAIT_LABEL) == 0))
            sums[sample->region].spinning_ns += sample->time_ns;
    }
    for (size_t i = record->regions.count; i-- > 0;) {
        if (record->regions.rows[i].kind != REGION_NESTED)
            continue;
        struct region_samples *parent = &sums[record->regions.rows[i].parent];
        parent->samples += sums[i].samples;
        parent->all_ns += sums[i].all_ns;
        parent->spinning_ns += sums[i].spinning_ns;
    }
    return sums;
}

/* Of a region's CPU time: by its samples if they are enough, and otherwise by its timed waits. */
static uint64_t spinning_ns(const struct region_samples *seen, uint64_t cpu_ns, uint64_t mpi_ns,
                            uint64_t openmp_wait_ns)
{
    enum { ENOUGH_SAMPLES = 50 };
    if (seen->all_ns && (seen->samples >= ENOUGH_SAMPLES || !mpi_ns))
        return (uint64_t)((total)cpu_ns * seen->spinning_ns / seen->all_ns);
    return SMALLER(cpu_ns, mpi_ns) + openmp_wait_ns;
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    struct region_samples *samples = sum_samples(record);
    uint64_t openmp_wait_ns = 0;
    if (profile->process->sampling == SAMPLING_OFF)
        FOR_ROWS (construct, record->parallel)
            openmp_wait_ns += construct->wait_ns;
    FOR_ROWS (count, record->counts) {
        if (count->event != CPU_TIME_EVENT || !region_is_shown(profile, count->region))
            continue;
        const struct profile_region *region = &profile->regions.rows[count->region];
        const struct region_row *stored = &record->regions.rows[count->region];
        bool is_root = stored->kind == REGION_ROOT;
        bool is_whole_program = is_root && region->thread->is_main;
        struct key key = region_key(region);
        key.text[TREE_DETAIL] = NULL;
        struct fold_row *row = fold_row(fold, profile, NULL, key);
        if (!is_root || is_whole_program)
            fold_raise(row, ELAPSED, stored->time_ns);
        fold_add(row, CPU, count->value);
        fold_add(row, SPIN,
                 spinning_ns(&samples[count->region], count->value, region->mpi_ns,
                             is_whole_program ? openmp_wait_ns : 0));
    }
    free(samples);
}

struct count {
    struct count_key {
        uint64_t rank; /* 0 unless the query is by rank */
        const char *region, *event;
    } key;
    struct value value;
    bool exact;
};

struct evaluation {
    const struct map *counts;
    const struct fold_row *row;
    double cores;
    bool exact;
    const char *lacking; /* the first event of the formula that was not counted */
};

static double look_up(void *context, const char *name)
{
    struct evaluation *evaluation = context;
    const struct fold_row *row = evaluation->row;
    if (strcmp(name, "elapsed") == 0)
        return in_seconds(mean_of(row, ELAPSED));
    if (strcmp(name, "working") == 0)
        return in_seconds(fmax(sum_of(row, CPU) - sum_of(row, SPIN), 0));
    if (strcmp(name, "cores") == 0)
        return evaluation->cores;
    const struct count *count =
        map_find(evaluation->counts,
                 &(struct count_key){row->key.rank, row->key.text[TREE_PATH], intern(name)});
    if (!count || count->value.type == VALUE_NULL) {
        evaluation->lacking = evaluation->lacking ? evaluation->lacking : intern(name);
        return NAN;
    }
    evaluation->exact &= count->exact;
    return number_of(count->value);
}

static struct map index_counts(const struct table *counters)
{
    struct map counts = MAP_OF(struct count);
    FOR_ROWS (row, counters->rows) {
        struct count *count =
            map_obtain(&counts, &(struct count_key){table_value(counters, row, "rank").integer,
                                                    table_text(counters, row, "region"),
                                                    table_text(counters, row, "event")});
        count->value = table_value(counters, row, "value");
        count->exact = table_value(counters, row, "exact").integer;
    }
    return counts;
}

/* By the first formula whose events were all counted. If there is none, `lacking` names an event of
 * the first formula. */
static double evaluate(const struct metric *metric, struct evaluation *evaluation)
{
    const char *first_lacking = NULL;
    for (const char *const *formula = metric->formulas; *formula; formula++) {
        evaluation->lacking = NULL;
        evaluation->exact = !metric->is_estimate;
        double value = formula_evaluate(*formula, look_up, evaluation);
        if (!evaluation->lacking)
            return value;
        if (!first_lacking)
            first_lacking = evaluation->lacking;
    }
    evaluation->lacking = first_lacking;
    return NAN;
}

/* Returns whether its events were counted. */
static bool add_metric(struct sheet *sheet, const struct metric *metric,
                       struct evaluation evaluation)
{
    const struct key *key = &evaluation.row->key;
    double value = evaluate(metric, &evaluation);
    const char *reason = NULL;
    if (evaluation.lacking)
        reason = intern_format("%s was not counted", evaluation.lacking);
    else if (!isfinite(value))
        reason = "nothing was counted in this region";
    if (strcmp(metric->unit, "ratio") == 0)
        value = fmin(fmax(value, 0), 1);
    SHEET_ADD(sheet, key, reason ? 0 : sum_of(evaluation.row, ELAPSED),
              text_value(key->text[TREE_PATH]), text_value(key->text[TREE_NAME]),
              text_value(metric->name), value_if(!reason, real_value(value)),
              text_value(metric->unit), value_if(!reason, boolean_value(!evaluation.exact)),
              text_value(reason), text_value(metric->explanation));
    return !evaluation.lacking;
}

static void name_parts(const struct query *query, view_choices *parts)
{
    ARRAY_PUSH(*parts, (struct view_choice){.view = &counters_view, .per_rank = query->per_rank});
    ARRAY_PUSH(*parts, (struct view_choice){.view = &hosts_view});
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"region"},
        {"name", PLAIN, NOT_IN_TEXT},
        {"metric"},
        {"value"},
        {"unit"},
        {"estimate"},
        {"reason", PLAIN, NOT_IN_TEXT},
        {"explanation", PLAIN, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    const struct table *hosts = sheet_part(sheet, &hosts_view);
    const struct table *counters = sheet_part(sheet, &counters_view);
    double cores_each = table_sum(hosts, "cores_held") / fmax(table_sum(hosts, "ranks"), 1);
    struct map counts = index_counts(counters);
    bool lacks_events = false;
    tree_rows rows = tree_order(sheet->fold, ELAPSED);
    FOR_ROWS (at, rows) {
        struct evaluation evaluation = {
            .counts = &counts, .row = at->row, .cores = cores_each * (double)at->row->ranks};
        for (const struct metric *metric = metrics; metric->name; metric++)
            if (!add_metric(sheet, metric, evaluation))
                lacks_events = true;
    }
    /* They say why. */
    if (lacks_events)
        notes_append(&sheet->table->notes, &counters->notes);
    free(rows.rows);
    map_clear(&counts);
}

/* The page shows the metrics of the outermost region only; a click gives another's. */
static size_t count_outermost(const struct table *table)
{
    const char *outermost = table_first(table, "region").text;
    size_t count = 0;
    while (count < table->rows.count &&
           table_text(table, &table->rows.rows[count], "region") == outermost)
        count++;
    return count;
}

const struct view metrics_view = {
    .name = "metrics",
    .help = "IPC, GFLOPS, miss rates and core utilisation in each region",
    .sections = {.counts = true, .samples = true, .parallel = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .name_parts = name_parts,
    .page =
        PAGE_PARTS({.name = "metrics", .scopes = OF_ANY, .count_leading_rows = count_outermost}),
};
