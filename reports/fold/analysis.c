#include "reports/fold/analysis.h"

#include "reports/base/status.h"
#include "reports/fold/worker.h"
#include "reports/team/team.h"

static bool has_parts(const struct analysis *analysis, struct view_choice choice)
{
    return choice.view->parts && (!choice.per_rank || choice.view->options & SPLITS_FIRST_PART) &&
           !query_has_window(analysis->query);
}

static struct view_choice part_of(struct view_choice choice, size_t position)
{
    struct view_choice part = choice.view->parts[position];
    part.per_rank = choice.per_rank && position == 0;
    return part;
}

struct table *analysis_ask(struct analysis *analysis, struct view_choice choice)
{
    FOR_ROWS (request, analysis->requests) {
        struct view_choice known = (*request)->choice;
        if (known.view == choice.view && known.by == choice.by &&
            known.per_rank == choice.per_rank && known.per_thread == choice.per_thread)
            return &(*request)->table;
    }
    for (size_t i = 0; has_parts(analysis, choice) && choice.view->parts[i].view; i++)
        analysis_ask(analysis, part_of(choice, i));
    struct request *request = xcalloc(1, sizeof *request);
    request->choice = choice;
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

static const struct table *table_of_rank(struct sheet *sheet, const struct view *view,
                                         uint64_t rank)
{
    struct query query = *sheet->query;
    query.ranks = (struct rank_set){{&(struct rank_range){rank, rank}, 1, 1}};
    struct analysis analysis = {sheet->coverage->run, &query, .tolerates_no_region = true};
    struct table *table = analysis_ask(&analysis, (struct view_choice){view});
    analysis_run(&analysis);
    table_free(&sheet->ranks_table);
    sheet->ranks_table = *table;
    *table = (struct table){0};
    analysis_free(&analysis);
    return &sheet->ranks_table;
}

static void finish_views(struct analysis *analysis, const struct worker *worker,
                         const struct coverage *coverage)
{
    for (size_t i = 0; i < analysis->requests.count; i++) {
        struct request *request = analysis->requests.rows[i];
        struct sheet sheet = {&worker->queries[i], coverage, &worker->folds[i], &request->table,
                              .of_rank = table_of_rank};
        for (size_t part = 0;
             has_parts(analysis, request->choice) && request->choice.view->parts[part].view; part++)
            sheet.parts[part] = analysis_ask(analysis, part_of(request->choice, part));
        request->choice.view->finish(&sheet);
        table_free(&sheet.ranks_table);
    }
}

static void add_rows_by_program(const struct analysis *whole, struct request *request,
                                const struct selection *selection)
{
    enum { PROGRAMS_MAX = 8 };
    for (size_t i = 0; i < SMALLER(selection->programs.count, PROGRAMS_MAX); i++) {
        struct query query = *whole->query;
        query.program = selection->programs.rows[i];
        struct analysis analysis = {whole->run, &query, .tolerates_no_region = true};
        struct table *own = analysis_ask(&analysis, request->choice);
        analysis_run(&analysis);
        FOR_ROWS (row, own->rows)
            ARRAY_PUSH(request->table.rows, *row);
        own->rows.count = 0;
        analysis_free(&analysis);
    }
    sheet_sort(&(struct sheet){.table = &request->table});
}

void analysis_run(struct analysis *analysis)
{
    const struct table *common = analysis_ask(analysis, (struct view_choice){&notes_view});
    struct selection selection;
    selection_make(&selection, analysis->run, analysis->query);

    struct parallel parallel = {"reading"};
    struct worker workers[WORKERS_MAX];
    team_share(analysis->visit ? run_items(analysis->run) : analysis->run->entries.count,
               &parallel.first, &parallel.end);
    size_t count =
        parallel_workers(analysis->visit ? parallel.end - parallel.first : selection.extent.ranks);
    for (size_t i = 0; i < count; i++)
        worker_init(&workers[i], analysis, &selection, &parallel);
    parallel_run(&parallel, worker_run, workers, sizeof workers[0], count);
    for (size_t i = 1; i < count; i++) {
        worker_merge(workers, &workers[i]);
        worker_free(&workers[i]);
    }
    worker_gather(workers);
    team_disband();

    struct coverage coverage;
    selection_assess(&selection, &coverage, &analysis->notes);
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

struct value analysis_longest_time(struct analysis *analysis)
{
    const struct table *summary = analysis_ask(analysis, (struct view_choice){&summary_view});
    const struct table *regions = analysis_ask(analysis, (struct view_choice){&regions_view});
    double seconds = table_number(summary, summary->rows.rows, "collected_max_s");
    /* A region may lie on other threads than the main one. */
    for (size_t i = 0; analysis->query->region && i < regions->rows.count; i++)
        seconds = LARGER(seconds, table_number(regions, &regions->rows.rows[i], "time_max_s"));
    return value_if(analysis->found_region, real_value(seconds));
}

void analysis_add_notes(const struct analysis *analysis, struct table *table)
{
    notes_prepend(&table->notes, &analysis->notes);
}

void analysis_free(struct analysis *analysis)
{
    FOR_ROWS (request, analysis->requests) {
        table_free(&(*request)->table);
        free(*request);
    }
    free(analysis->requests.rows);
    free(analysis->notes.list.rows);
}
