#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/render/overview.h"
#include "reports/render/render.h"

void overview_request(struct request requests[OVERVIEW_TABLES])
{
    const struct request wanted[OVERVIEW_TABLES] = {
        {&summary_view}, {&regions_view}, {&imbalance_view}, {&mpi_view, BY_SITE}, {&hotspots_view},
    };
    memcpy(requests, wanted, sizeof wanted);
}

void overview_print(FILE *stream, struct request requests[OVERVIEW_TABLES],
                    const struct arguments *arguments)
{
    if (arguments->format != FORMAT_TEXT)
        render(stream, &requests[0].table, arguments->format, 0);
    else
        render_overview(stream,
                        (struct overview){&requests[0].table, &requests[1].table,
                                          &requests[2].table, &requests[3].table,
                                          &requests[4].table},
                        arguments->top);
}

static void check_options(const struct query *query, const struct view *view)
{
    static const char *const breakdowns[] = {"", "--by site", "--by size", "--by line",
                                             "--callers"};
    if (query->by != BY_FUNCTION && !(view->options & 1U << query->by))
        fail(STATUS_USAGE, "%s does not take %s", view->name, breakdowns[query->by]);
    if (query->per_thread && !(view->options & TAKES_PER_THREAD))
        fail(STATUS_USAGE, "%s does not take --per-thread", view->name);
}

int command_view(const struct arguments *arguments, const struct view *view)
{
    const struct query *query = &arguments->query;
    check_options(query, view);
    struct request requests[OVERVIEW_TABLES] = {
        {view, query->by, query->per_rank, query->per_thread}};
    bool is_overview =
        view == &summary_view && arguments->format == FORMAT_TEXT && !query->per_rank;
    if (is_overview)
        overview_request(requests);

    struct run run;
    run_open(&run, arguments->paths.rows, arguments->paths.count);
    struct analysis analysis = {&run, query, requests, is_overview ? OVERVIEW_TABLES : 1};
    analysis_run(&analysis);
    FILE *stream = output_file_open(arguments->output);
    if (is_overview)
        overview_print(stream, requests, arguments);
    else
        render(stream, &requests[0].table, arguments->format, arguments->top);
    output_file_commit(stream);
    analysis_free(&analysis);
    run_close(&run);
    return STATUS_DONE;
}
