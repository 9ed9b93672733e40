#include "reports/html/report.h"

#include "reports/html/parts.h"
#include "reports/html/timeline.h"
#include "reports/views/all_views.h"

/* These bound the page at a few megabytes, and the time that narrowing adds to a merge: each region
 * means reading all records again. */
enum { SMALL_JOB_RECORDS = 32, REGIONS_OF_SMALL_JOB = 24, REGIONS_OF_LARGE_JOB = 8 };
enum { RECORDS_REREAD = 16384 };
enum { LEAST_BUSY_RANKS = 4, BUSIEST_RANKS = 12 };

/* Binaries are met, and so noted and stored, in the order of the requests: the page's lead is
 * first. */
void report_ask(struct analysis *analysis)
{
    analysis_table(analysis, &outcome_view);
    analysis_table(analysis, &findings_view);
    parts_ask(analysis, OF_JOB);
}

static json_t *narrow(const struct analysis *whole, const struct query *query, enum scope scope)
{
    struct analysis analysis = {.run = whole->run, .query = query, .tolerates_no_region = true};
    parts_ask(&analysis, scope);
    analysis_run(&analysis);
    json_t *tables = parts_tables(&analysis, scope);
    analysis_free(&analysis);
    return tables;
}

static json_t *narrow_by_regions(struct analysis *analysis)
{
    const struct table *regions = analysis_table(analysis, &regions_view);
    size_t records = analysis->run->entries.count;
    size_t most = records <= SMALL_JOB_RECORDS ? REGIONS_OF_SMALL_JOB : REGIONS_OF_LARGE_JOB;
    most = SMALLER(most, RECORDS_REREAD / records);
    struct top top = table_top(regions, most + 1); /* the whole program has a row too */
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

struct busy_rank {
    uint64_t rank;
    double useful_ns;
};

static int by_useful_time(const void *a, const void *b)
{
    const struct busy_rank *x = a, *y = b;
    return x->useful_ns != y->useful_ns ? COMPARE(x->useful_ns, y->useful_ns)
                                        : COMPARE(x->rank, y->rank);
}

static int by_first(const void *a, const void *b)
{
    return COMPARE(((const struct rank_range *)a)->first, ((const struct rank_range *)b)->first);
}

/* All of a small job; of a large one, those that work least and most. */
static struct rank_set telling_ranks(struct analysis *analysis)
{
    const struct table *table = analysis_table(analysis, &rank_extremes_view);
    ARRAY_OF(struct busy_rank) all = {0};
    FOR_ROWS (row, table->rows)
        ARRAY_PUSH(all, (struct busy_rank){table_value(table, row, "rank").integer, row->weight});
    ARRAY_SORT(all, by_useful_time);
    struct rank_set ranks = {0};
    for (size_t i = 0; i < all.count; i++)
        if (i < LEAST_BUSY_RANKS || i + BUSIEST_RANKS >= all.count)
            ARRAY_PUSH(ranks.ranges, (struct rank_range){all.rows[i].rank, all.rows[i].rank});
    ARRAY_SORT(ranks.ranges, by_first);
    free(all.rows);
    return ranks;
}

static json_t *narrow_by_ranks(const struct analysis *analysis, const struct rank_set *ranks)
{
    json_t *narrowed = json_array();
    for (size_t i = 0; i < ranks->ranges.count && ranks->ranges.count > 1; i++) {
        struct query query = *analysis->query;
        query.ranks = rank_set_borrowing(&ranks->ranges.rows[i]);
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
    json_t *data = json_pack("{ss}", "kind", "report");
    json_object_set_new(data, "notes", json_of_notes(&analysis->notes));
    json_object_set_new(data, "layout", parts_layout());
    json_object_set_new(data, "job", parts_tables(analysis, OF_JOB));
    json_object_set_new(data, "regions", narrow_by_regions(analysis));
    json_object_set_new(data, "ranks", narrow_by_ranks(analysis, &ranks));
    json_object_set_new(data, "timeline", timeline);
    page_write(stream, data);
    free(ranks.ranges.rows);
}
