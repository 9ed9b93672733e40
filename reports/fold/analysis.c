#include "reports/fold/analysis.h"

#include "reports/base/status.h"
#include "src/common/text.h"

/* The folds of one reader: one for each request, and a last one for the notes. */
struct worker {
    struct analysis *analysis;
    const struct selection *selection;
    struct fold *folds;
    struct query *queries;
    bool found_region;
    struct suggestions nearest_regions;
};

static const struct view *view_at(const struct analysis *analysis, size_t position)
{
    return position < analysis->request_count ? analysis->requests[position].view : &notes_view;
}

static void worker_init(struct worker *worker, struct analysis *analysis,
                        const struct selection *selection)
{
    size_t count = analysis->request_count + 1;
    *worker = (struct worker){analysis,
                              selection,
                              xcalloc(count, sizeof *worker->folds),
                              xcalloc(count, sizeof *worker->queries),
                              false,
                              {analysis->query->region}};
    for (size_t i = 0; i < count; i++) {
        struct request request =
            i < analysis->request_count ? analysis->requests[i] : (struct request){0};
        fold_init(&worker->folds[i], view_at(analysis, i)->statistic_count);
        worker->queries[i] = *analysis->query;
        worker->queries[i].by = request.by;
        worker->queries[i].per_rank = request.per_rank || request.per_thread;
        worker->queries[i].per_thread = request.per_thread;
    }
}

static void worker_free(struct worker *worker)
{
    for (size_t i = 0; i <= worker->analysis->request_count; i++)
        fold_free(&worker->folds[i]);
    free(worker->folds);
    free(worker->queries);
}

static void add_rank(struct worker *worker, struct profile *profile)
{
    worker->found_region |= profile->has_region;
    if (!worker->found_region && worker->nearest_regions.typed && worker->nearest_regions.count < 2)
        FOR_ROWS (region, profile->regions)
            suggestions_offer(&worker->nearest_regions, region->name);
    for (size_t i = 0; i <= worker->analysis->request_count; i++) {
        profile->query = &worker->queries[i];
        view_at(worker->analysis, i)->add(&worker->folds[i], profile);
        fold_end_rank(&worker->folds[i], profile);
    }
}

static void read_entries(struct worker *worker)
{
    struct analysis *analysis = worker->analysis;
    uint32_t sections = analysis->visit ? ALL_SECTIONS : PROFILE_SECTIONS;
    for (size_t i = 0; i <= analysis->request_count; i++)
        sections |= view_at(analysis, i)->sections;
    struct source source = {0};
    struct profile profile = {0};
    FOR_ROWS (entry, analysis->run->entries) {
        bool chosen = worker->selection->chosen[entry - analysis->run->entries.rows];
        if (!(chosen || analysis->visit) || !run_read(analysis->run, entry, &source, sections))
            continue;
        profile_load(&profile, &source.record, analysis->query);
        profile.program_bit = UINT64_C(1) << selection_program(worker->selection, entry);
        if (analysis->visit)
            analysis->visit(analysis->context, &source, &profile);
        if (chosen)
            add_rank(worker, &profile);
    }
    profile_free(&profile);
    source_close(&source);
}

static void check_outcome(const struct worker *worker, const struct coverage *coverage)
{
    const struct analysis *analysis = worker->analysis;
    if (coverage->ranks == 0)
        fail(STATUS_UNREADABLE, "nothing readable in %s: %s", analysis->run->path,
             analysis->notes.list.count ? analysis->notes.list.rows[0] : "no rank has a result");
    if (analysis->query->region && !worker->found_region)
        fail(STATUS_USAGE, "no region is named '%s'; the nearest is '%s'", analysis->query->region,
             worker->nearest_regions.best[0].name);
}

static void finish_view(struct worker *worker, size_t position, const struct coverage *coverage,
                        struct table *table)
{
    struct sheet sheet = {&worker->queries[position], coverage, &worker->folds[position], table,
                          position == 0};
    view_at(worker->analysis, position)->finish(&sheet);
}

void analysis_run(struct analysis *analysis)
{
    struct selection selection;
    struct coverage coverage;
    struct worker worker;
    selection_make(&selection, analysis->run, analysis->query);
    worker_init(&worker, analysis, &selection);
    read_entries(&worker);
    selection_assess(&selection, &coverage, &analysis->notes);
    check_outcome(&worker, &coverage);

    struct table common = {0};
    finish_view(&worker, analysis->request_count, &coverage, &common);
    notes_append(&analysis->notes, &common.notes);
    symbols_add_notes(&analysis->notes);
    table_free(&common);
    notes_append(&analysis->requests[0].table.notes, &analysis->notes);
    for (size_t i = 0; i < analysis->request_count; i++)
        finish_view(&worker, i, &coverage, &analysis->requests[i].table);
    worker_free(&worker);
    selection_free(&selection);
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->request_count; i++)
        table_free(&analysis->requests[i].table);
    free(analysis->notes.list.rows);
}
