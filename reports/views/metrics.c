#include <math.h>

#include "reports/views/formula.h"
#include "reports/views/tree.h"
#include "src/common/metrics.h"

enum { ELAPSED, CPU, SPIN, STATISTICS };
enum { COUNTERS_PART, HOSTS_PART };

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
        sums[sample->region].spinning_ns +=
            *label && (starts_with(label, "MPI") || !strcmp(label, OPENMP_WAIT_LABEL))
                ? sample->time_ns
                : 0;
    }
    for (size_t i = record->regions.count; i-- > 0;) {
        struct region_samples *parent = &sums[record->regions.rows[i].parent];
        if (record->regions.rows[i].kind == REGION_NESTED)
            *parent = (struct region_samples){parent->samples + sums[i].samples,
                                              parent->all_ns + sums[i].all_ns,
                                              parent->spinning_ns + sums[i].spinning_ns};
    }
    return sums;
}

static void add(struct fold *fold, struct profile *profile)
{
    enum { ENOUGH_SAMPLES = 50 };
    const struct record *record = profile->record;
    struct region_samples *samples = sum_samples(record);
    uint64_t openmp_wait_ns = 0;
    FOR_ROWS (construct, record->parallel)
        openmp_wait_ns += profile->process->sampling == SAMPLING_OFF ? construct->wait_ns : 0;
    FOR_ROWS (count, record->counts) {
        if (count->event != 0 || !region_is_shown(profile, count->region))
            continue;
        const struct profile_region *region = &profile->regions.rows[count->region];
        const struct region_row *stored = &record->regions.rows[count->region];
        const struct region_samples *seen = &samples[count->region];
        bool is_root = stored->kind == REGION_ROOT;
        struct key key = region_key(region);
        key.text[TREE_DETAIL] = NULL;
        struct fold_row *row = fold_row(fold, profile, NULL, key);
        if (!is_root || region->thread->is_main)
            fold_add(row, ELAPSED, difference(stored->time_ns, row->statistics[ELAPSED].this_rank));
        fold_add(row, CPU, count->value);
        fold_add(row, SPIN,
                 seen->all_ns && (seen->samples >= ENOUGH_SAMPLES || !region->mpi_ns)
                     ? (uint64_t)((total)count->value * seen->spinning_ns / seen->all_ns)
                     : SMALLER(count->value, region->mpi_ns) +
                           (is_root && region->thread->is_main ? openmp_wait_ns : 0));
    }
    free(samples);
}

struct count {
    struct count_key {
        uint64_t rank;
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
    const char *lacking;
};

static double look_up(void *context, const char *name)
{
    struct evaluation *evaluation = context;
    const struct fold_row *row = evaluation->row;
    if (strcmp(name, "elapsed") == 0)
        return mean_of(row, ELAPSED) / 1e9;
    if (strcmp(name, "working") == 0)
        return fmax(sum_of(row, CPU) - sum_of(row, SPIN), 0) / 1e9;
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

static void add_metric(struct sheet *sheet, const struct metric *metric,
                       struct evaluation evaluation, struct notes *lacks)
{
    const struct key *key = &evaluation.row->key;
    const char *first_lacking = NULL;
    double value = NAN;
    for (const char *const *formula = metric->formulas;
         *formula && (formula == metric->formulas || evaluation.lacking); formula++) {
        evaluation.lacking = NULL;
        evaluation.exact = !starts_with(metric->explanation, "An estimate");
        value = formula_evaluate(*formula, look_up, &evaluation);
        first_lacking = first_lacking ? first_lacking : evaluation.lacking;
    }
    const char *reason = evaluation.lacking ? intern_format("%s was not counted", first_lacking)
                         : isfinite(value)  ? NULL
                                            : "nothing was counted in this region";
    if (evaluation.lacking)
        notes_add(lacks, "%s (%s)", metric->name, first_lacking);
    if (strcmp(metric->unit, "ratio") == 0)
        value = fmin(fmax(value, 0), 1);
    SHEET_ADD(sheet, key, reason ? 0 : sum_of(evaluation.row, ELAPSED),
              text_value(key->text[TREE_PATH]), text_value(key->text[TREE_NAME]),
              text_value(metric->name), value_if(!reason, real_value(value)),
              text_value(metric->unit), value_if(!reason, boolean_value(!evaluation.exact)),
              text_value(reason), text_value(metric->explanation));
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
    const struct table *hosts = sheet->parts[HOSTS_PART];
    double cores_each = table_sum(hosts, "cores_held") / fmax(table_sum(hosts, "ranks"), 1);
    struct map counts = index_counts(sheet->parts[COUNTERS_PART]);
    struct notes lacks = {0};
    tree_rows rows = tree_order(sheet->fold, ELAPSED);
    FOR_ROWS (at, rows)
        for (const struct metric *metric = metrics; metric->name; metric++)
            add_metric(sheet, metric,
                       (struct evaluation){&counts, at->row, cores_each * (double)at->row->ranks},
                       &lacks);
    if (lacks.list.count)
        notes_append(&sheet->table->notes, &sheet->parts[COUNTERS_PART]->notes);
    free(rows.rows);
    free(lacks.list.rows);
    map_clear(&counts);
}

const struct view metrics_view = {
    "metrics",
    "IPC, GFLOPS, miss rates and core utilisation in each region",
    SPLITS_FIRST_PART,
    {.counts = true, .samples = true, .parallel = true},
    STATISTICS,
    add,
    finish,
    (const struct view_choice[]){{&counters_view}, {&hosts_view}, {0}},
};
