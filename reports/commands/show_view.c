#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/render/overview.h"
#include "reports/render/render.h"

/* Call sites, samples and waits are totals, so a window of time has none. */
static struct overview overview_of(struct analysis *analysis)
{
    bool is_whole = !query_has_window(analysis->query);
    return (struct overview){
        analysis_ask(analysis, (struct view_choice){&outcome_view}),
        analysis_ask(analysis, (struct view_choice){&summary_view}),
        analysis_ask(analysis, (struct view_choice){&regions_view}),
        analysis_ask(analysis, (struct view_choice){&imbalance_view}),
        analysis_ask(analysis, (struct view_choice){&mpi_view, is_whole ? BY_SITE : BY_FUNCTION}),
        is_whole ? analysis_ask(analysis, (struct view_choice){&hotspots_view}) : NULL,
        is_whole ? analysis_ask(analysis, (struct view_choice){&findings_view}) : NULL,
    };
}

void summary_ask(struct analysis *analysis, const struct arguments *arguments)
{
    analysis_ask(analysis, (struct view_choice){&outcome_view});
    analysis_ask(analysis, (struct view_choice){&summary_view});
    if (arguments->format == FORMAT_TEXT)
        overview_of(analysis);
}

void summary_print(FILE *stream, struct analysis *analysis, const struct arguments *arguments)
{
    struct table *summary = analysis_ask(analysis, (struct view_choice){&summary_view});
    analysis_add_notes(analysis, summary);
    if (arguments->format == FORMAT_TEXT) {
        render_overview(stream, overview_of(analysis), arguments->top);
        return;
    }
    notes_prepend(&summary->notes,
                  &analysis_ask(analysis, (struct view_choice){&outcome_view})->notes);
    render(stream, summary, arguments->format, 0);
}

static void check_options(const struct arguments *arguments, const struct view *view)
{
    const unsigned any_breakdown = TAKES_BY_SITE | TAKES_BY_SIZE | TAKES_BY_LINE | TAKES_CALLERS;
    const struct query *query = &arguments->query;
    static const char *const breakdowns[] = {"", "--by site", "--by size", "--by line",
                                             "--callers"};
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
    struct analysis analysis = {&run, query};
    struct table *table = analysis_ask(
        &analysis, (struct view_choice){view, query->by, query->per_rank, query->per_thread});
    bool is_summary = view == &summary_view && !query->per_rank;
    if (is_summary)
        summary_ask(&analysis, arguments);
    analysis_run(&analysis);
    if (query->region && (view == &status_view || view == &hosts_view || view == &placement_view))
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
