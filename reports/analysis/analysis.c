#include "reports/analysis/analysis.h"

#include "reports/analysis/common_notes.h"
#include "reports/analysis/worker.h"
#include "reports/base/status.h"
#include "reports/team/team.h"

static bool is_same_choice(struct view_choice a, struct view_choice b)
{
    return a.view == b.view && a.by == b.by && a.per_rank == b.per_rank &&
           a.per_thread == b.per_thread;
}

static void ask_for_parts(struct analysis *analysis, struct request *request)
{
    view_choices wanted = {0};
    request->choice.view->name_parts(&request->query, &wanted);
    FOR_ROWS (choice, wanted) {
        struct sheet_part part = {*choice, analysis_ask(analysis, *choice)};
        ARRAY_PUSH(request->parts, part);
    }
    free(wanted.rows);
}

struct table *analysis_ask(struct analysis *analysis, struct view_choice choice)
{
    FOR_ROWS (known, analysis->requests)
        if (is_same_choice((*known)->choice, choice))
            return &(*known)->table;
    struct request *request = xcalloc(1, sizeof *request);
    request->choice = choice;
    request->query = *analysis->query;
    request->query.by = choice.by;
    request->query.per_rank = choice.per_rank || choice.per_thread;
    request->query.per_thread = choice.per_thread;
    if (choice.view->name_parts)
        ask_for_parts(analysis, request);
    ARRAY_PUSH(analysis->requests, request);
    return &request->table;
}

static void check_outcome(const struct worker *worker, const struct coverage *coverage)
{
    const struct analysis *analysis = worker->analysis;
    if (coverage->ranks == 0)
        fail(STATUS_UNREADABLE, "nothing readable in %s: %s", analysis->run->path,
             analysis->notes.list.count ? analysis->notes.list.rows[0] : "no rank has a result");
    if (analysis->query->region && !worker->found_region && !analysis->tolerates_no_region)
        fail(STATUS_USAGE, "no region is named '%s'; the nearest is '%s'", analysis->query->region,
             worker->nearest_regions.best[0].name);
}

/* Reads the records again, for a part of the selection. The caller frees the table. */
static struct table analyse_again(struct run *run, const struct query *narrower,
                                  struct view_choice choice)
{
    struct analysis analysis = {.run = run, .query = narrower, .tolerates_no_region = true};
    struct table *owned = analysis_ask(&analysis, choice);
    analysis_run(&analysis);
    struct table table = *owned;
    *owned = (struct table){0};
    analysis_free(&analysis);
    return table;
}

struct table analysis_of_rank(const struct sheet *sheet, const struct view *view, uint64_t rank)
{
    struct query query = *sheet->query;
    query.ranks = rank_set_borrowing(&(struct rank_range){rank, rank});
    return analyse_again(sheet->coverage->run, &query, (struct view_choice){.view = view});
}

static void finish_views(struct analysis *analysis, const struct worker *worker,
                         const struct coverage *coverage)
{
    for (size_t i = 0; i < analysis->requests.count; i++) {
        struct request *request = analysis->requests.rows[i];
        struct sheet sheet = {.query = &request->query,
                              .coverage = coverage,
                              .fold = &worker->folds[i],
                              .parts = request->parts,
                              .table = &request->table};
        if (request->choice.view->finish)
            request->choice.view->finish(&sheet);
    }
}

static void add_rows_by_program(const struct analysis *whole, struct request *request,
                                const struct selection *selection)
{
    enum { PROGRAMS_MAX = 8 };
    for (size_t i = 0; i < SMALLER(selection->programs.count, PROGRAMS_MAX); i++) {
        struct query query = *whole->query;
        query.program = selection->programs.rows[i];
        struct table own = analyse_again(whole->run, &query, request->choice);
        FOR_ROWS (row, own.rows)
            ARRAY_PUSH(request->table.rows, *row);
        own.rows.count = 0;
        table_free(&own);
    }
    sheet_sort(&(struct sheet){.table = &request->table});
}

/* Leaves the whole team's folds in the first worker of its first member. */
static void fold_records(struct analysis *analysis, const struct selection *selection,
                         struct parallel *parallel, struct worker workers[WORKERS_MAX])
{
    bool reads_all = analysis->visit != NULL;
    team_share(reads_all ? run_items(analysis->run) : analysis->run->entries.count,
               &parallel->first, &parallel->end);
    size_t count =
        parallel_workers(reads_all ? parallel->end - parallel->first : selection->extent.ranks);
    for (size_t i = 0; i < count; i++)
        worker_init(&workers[i], analysis, selection, parallel);
    parallel_run(parallel, worker_run, workers, sizeof workers[0], count);
    for (size_t i = 1; i < count; i++) {
        worker_merge(workers, &workers[i]);
        worker_free(&workers[i]);
    }
    worker_gather(workers);
}

void analysis_run(struct analysis *analysis)
{
    const struct table *common = analysis_table(analysis, &notes_view);
    struct selection selection;
    selection_make(&selection, analysis->run, analysis->query);
    FOR_ROWS (request, analysis->requests)
        (*request)->query.extent = selection.extent;

    struct parallel parallel = {.activity = "reading"};
    struct worker workers[WORKERS_MAX];
    fold_records(analysis, &selection, &parallel, workers);
    team_disband();

    struct coverage coverage = coverage_of(&selection, &analysis->notes);
    check_outcome(workers, &coverage);
    analysis->found_region = workers->found_region;
    finish_views(analysis, workers, &coverage);
    FOR_ROWS (request, analysis->requests)
        if ((*request)->choice.view->options & ALSO_BY_PROGRAM && selection.programs.count > 1 &&
            !analysis->query->program)
            add_rows_by_program(analysis, *request, &selection);
    notes_append(&analysis->notes, &common->notes);
    symbols_add_notes(&analysis->notes);
    worker_free(workers);
    selection_free(&selection);
}

void analysis_add_notes(const struct analysis *analysis, struct table *table)
{
    notes_prepend(&table->notes, &analysis->notes);
}

void analysis_free(struct analysis *analysis)
{
    FOR_ROWS (request, analysis->requests) {
        table_free(&(*request)->table);
        free((*request)->parts.rows);
        free(*request);
    }
    free(analysis->requests.rows);
    free(analysis->notes.list.rows);
}
