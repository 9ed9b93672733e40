#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/render/overview.h"
#include "reports/render/render.h"

/* Call sites, samples and waits are totals, so a window of time has none. */
static struct overview overview_of(struct analysis *analysis)
{
    bool is_whole = !query_has_window(analysis->query);
    struct overview tables = {0};
    tables.outcome = analysis_table(analysis, &outcome_view);
    tables.summary = analysis_table(analysis, &summary_view);
    tables.regions = analysis_table(analysis, &regions_view);
    tables.imbalance = analysis_table(analysis, &imbalance_view);
    tables.mpi = analysis_ask(
        analysis, (struct view_choice){.view = &mpi_view, .by = is_whole ? BY_SITE : BY_FUNCTION});
    if (is_whole) {
        tables.hotspots = analysis_table(analysis, &hotspots_view);
        tables.findings = analysis_table(analysis, &findings_view);
    }
    return tables;
}

void summary_ask(struct analysis *analysis, const struct arguments *arguments)
{
    analysis_table(analysis, &outcome_view);
    analysis_table(analysis, &summary_view);
    if (arguments->format == FORMAT_TEXT)
        overview_of(analysis);
}

void summary_print(FILE *stream, struct analysis *analysis, const struct arguments *arguments)
{
    struct table *summary = analysis_table(analysis, &summary_view);
    analysis_add_notes(analysis, summary);
    if (arguments->format == FORMAT_TEXT) {
        render_overview(stream, overview_of(analysis), arguments->top);
        return;
    }
    notes_prepend(&summary->notes, &analysis_table(analysis, &outcome_view)->notes);
    render(stream, summary, arguments->format, 0);
}

static void check_options(const struct arguments *arguments, const struct view *view)
{
    const unsigned any_breakdown = TAKES_BY_SITE | TAKES_BY_SIZE | TAKES_BY_LINE | TAKES_CALLERS;
    const struct query *query = &arguments->query;
    static const char *const breakdowns[] = {[BY_SITE] = "--by site",
                                             [BY_SIZE] = "--by size",
                                             [BY_LINE] = "--by line",
                                             [BY_CALLER] = "--callers"};
    if (query->by != BY_FUNCTION && !(view->options & 1U << query->by))
        fail(STATUS_USAGE, "%s does not take %s", view->name, breakdowns[query->by]);
    if (arguments->has_breakdown && !(view->options & any_breakdown))
        fail(STATUS_USAGE, "%s does not take --by function", view->name);
    if (query->per_thread && !(view->options & TAKES_PER_THREAD))
        fail(STATUS_USAGE, "%s does not take --per-thread", view->name);
    if (query->per_rank && view->options & WHOLE_JOB_ONLY)
        fail(STATUS_USAGE, "%s does not take --per-rank; --ranks selects some", view->name);
    if (query_has_window(query) && !(view->options & TAKES_WINDOW))
        fail(STATUS_USAGE,
             "%s does not take --from or --to; summary, regions, imbalance and mpi do", view->name);
    if (query_has_window(query) && query->by != BY_FUNCTION)
        fail(STATUS_USAGE, "time slices are kept by function, so --from and --to do not go with %s",
             breakdowns[query->by]);
}

int command_view(const struct arguments *arguments, const struct view *view)
{
    const struct query *query = &arguments->query;
    check_options(arguments, view);
    struct run run;
    run_open(&run, arguments->paths.rows, arguments->paths.count);
    struct analysis analysis = {.run = &run, .query = query};
    struct table *table =
        analysis_ask(&analysis, (struct view_choice){.view = view,
                                                     .by = query->by,
                                                     .per_rank = query->per_rank,
                                                     .per_thread = query->per_thread});
    bool is_summary = view == &summary_view && !query->per_rank;
    if (is_summary)
        summary_ask(&analysis, arguments);
    analysis_run(&analysis);
    if (query->region && view->options & OF_WHOLE_RANKS)
        notes_add(&table->notes, "The %s view is of whole ranks, so --region does not narrow it.",
                  view->name);

    FILE *stream = output_file_open(arguments->output);
    if (is_summary) {
        summary_print(stream, &analysis, arguments);
    } else {
        analysis_add_notes(&analysis, table);
        render(stream, table, arguments->format, arguments->top);
    }
    output_file_commit(stream);
    analysis_free(&analysis);
    run_close(&run);
    return STATUS_DONE;
}
