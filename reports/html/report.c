#include "reports/html/report.h"

#include <inttypes.h>

#include "reports/html/timeline.h"

enum scope { OF_JOB = 1, OF_REGION = 2, OF_RANK = 4, OF_ANY = OF_JOB | OF_REGION | OF_RANK };

/* These bound the page at a few megabytes, and the time that narrowing adds to a merge. */
enum { REGIONS_NARROWED = 24, RANKS_NARROWED = 16, RECORDS_REREAD = 16384, NARROWED_SHARE = 8 };

static const struct part {
    const char *name;
    struct view_choice choice;
    unsigned scopes;
    size_t rows_max; /* a narrowed table gets a share of this */
    const char *left_out;
} parts[] = {
    {"outcome", {&outcome_view}, OF_JOB, 0},
    {"summary", {&summary_view}, OF_ANY, 0},
    {"findings", {&findings_view}, OF_JOB | OF_REGION, 0},
    {"regions", {&regions_view}, OF_JOB | OF_RANK, 1600},
    {"imbalance", {&imbalance_view}, OF_JOB, 1600},
    {"ranks", {&rank_extremes_view}, OF_JOB | OF_REGION, 0},
    {"heat", {&heat_view}, OF_JOB | OF_REGION, 0},
    {"sites", {&mpi_view, BY_SITE}, OF_ANY, 400},
    {"sizes", {&mpi_view, BY_SIZE}, OF_ANY, 1600},
    {"matrix", {&matrix_view, BY_RANK_BIN}, OF_JOB | OF_REGION, (size_t)RANK_BINS *RANK_BINS},
    {"waits", {&waits_view}, OF_JOB | OF_REGION, 200},
    {"hotspots", {&hotspots_view}, OF_ANY, 400},
    {"callgraph", {&callgraph_view}, OF_ANY, 3200, "path"},
    {"metrics", {&metrics_view}, OF_ANY, 0},
    {"openmp", {&openmp_view}, OF_ANY, 200},
    {"locks", {&locks_view}, OF_ANY, 200},
    {"concurrency", {&concurrency_view}, OF_JOB | OF_RANK, 0},
    {"placement", {&placement_view}, OF_JOB, 256},
    {"hosts", {&hosts_view}, OF_JOB, 256},
    {"topology", {&topology_view}, OF_JOB, 0},
};

static void ask(struct analysis *analysis, enum scope scope)
{
    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++)
        if (part->scopes & scope)
            analysis_ask(analysis, part->choice);
}

void report_ask(struct analysis *analysis)
{
    ask(analysis, OF_JOB);
}

/* The page shows the metrics of the outermost region only; a click gives another's. */
static struct table outermost_metrics(struct table metrics)
{
    size_t count = 0;
    while (count < metrics.rows.count &&
           table_text(&metrics, &metrics.rows.rows[count], "region") ==
               table_text(&metrics, metrics.rows.rows, "region"))
        count++;
    metrics.rows.count = count;
    return metrics;
}

static json_t *tables_of(struct analysis *analysis, enum scope scope)
{
    json_t *tables = json_object();
    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (!(part->scopes & scope))
            continue;
        struct table table = *analysis_ask(analysis, part->choice);
        if (part->choice.view == &metrics_view)
            table = outermost_metrics(table);
        json_object_set_new(
            tables, part->name,
            page_table(&table, scope == OF_JOB ? part->rows_max : part->rows_max / NARROWED_SHARE,
                       part->left_out));
    }
    return tables;
}

static json_t *narrow(const struct analysis *whole, const struct query *query, enum scope scope)
{
    struct analysis analysis = {whole->run, query, .tolerates_no_region = true};
    ask(&analysis, scope);
    analysis_run(&analysis);
    json_t *tables = tables_of(&analysis, scope);
    analysis_free(&analysis);
    return tables;
}

static json_t *narrow_by_regions(struct analysis *analysis)
{
    const struct table *regions = analysis_ask(analysis, (struct view_choice){&regions_view});
    size_t records = analysis->run->entries.count;
    size_t most = SMALLER(records <= RANK_BINS / 4 ? REGIONS_NARROWED : REGIONS_NARROWED / 3,
                          RECORDS_REREAD / records);
    struct top top = table_top(regions, most + 1);
    json_t *narrowed = json_array();
    FOR_ROWS (row, regions->rows) {
        struct query query = *analysis->query;
        query.region = table_text(regions, row, "region");
        if (most && top_admits(&top, row) && row->depth > 0)
            json_array_append_new(narrowed, json_pack("[oo]", json_of_text(query.region),
                                                      narrow(analysis, &query, OF_REGION)));
    }
    return narrowed;
}

static int by_useful_time(const void *a, const void *b)
{
    const struct row *x = a, *y = b;
    return x->weight != y->weight ? COMPARE(x->weight, y->weight)
                                  : COMPARE(x->values[0].integer, y->values[0].integer);
}

static int by_first(const void *a, const void *b)
{
    return COMPARE(((const struct rank_range *)a)->first, ((const struct rank_range *)b)->first);
}

/* All of a small job; of a large one, those that work least and most. */
static struct rank_set telling_ranks(struct analysis *analysis)
{
    const struct table *table = analysis_ask(analysis, (struct view_choice){&rank_extremes_view});
    size_t count = table->rows.count;
    struct row *rows = xmemdup(table->rows.rows, count * sizeof *rows, count * sizeof *rows);
    qsort(rows, count, sizeof *rows, by_useful_time);
    struct rank_set ranks = {0};
    for (size_t i = 0; i < count; i++)
        if (i < RANKS_NARROWED / 4 || i + RANKS_NARROWED * 3 / 4 >= count)
            ARRAY_PUSH(ranks.ranges,
                       (struct rank_range){rows[i].values[0].integer, rows[i].values[0].integer});
    ARRAY_SORT(ranks.ranges, by_first);
    free(rows);
    return ranks;
}

static json_t *narrow_by_ranks(const struct analysis *analysis, const struct rank_set *ranks)
{
    json_t *narrowed = json_array();
    for (size_t i = 0; i < ranks->ranges.count && ranks->ranges.count > 1; i++) {
        struct query query = *analysis->query;
        query.ranks = (struct rank_set){{&ranks->ranges.rows[i], 1, 1}};
        json_array_append_new(narrowed, json_pack("[Io]", (json_int_t)ranks->ranges.rows[i].first,
                                                  narrow(analysis, &query, OF_RANK)));
    }
    return narrowed;
}

void report_write(FILE *stream, struct analysis *analysis)
{
    struct rank_set ranks = telling_ranks(analysis);
    /* Damage within a piece of trace shows only when it is read. */
    json_t *timeline = timeline_of(analysis, &ranks);
    notes_append(&analysis->notes, &analysis->run->notes);
    page_write(stream,
               json_pack("{ss so so so so so}", "kind", "report", "notes",
                         json_of_notes(&analysis->notes), "job", tables_of(analysis, OF_JOB),
                         "regions", narrow_by_regions(analysis), "ranks",
                         narrow_by_ranks(analysis, &ranks), "timeline", timeline));
    free(ranks.ranges.rows);
}
