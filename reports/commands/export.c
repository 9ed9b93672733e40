#include "reports/export/export.h"
#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/render/render.h"

static void tell_notes(const struct notes *notes)
{
    FOR_ROWS (note, notes->list)
        tell("note: %s", *note);
}

static void export_samples(struct run *run, const struct arguments *arguments)
{
    const struct query *query = &arguments->query;
    struct analysis analysis = {.run = run, .query = query};
    struct table *callgraph =
        analysis_ask(&analysis, (struct view_choice){.view = &callgraph_view,
                                                     .by = BY_FUNCTION,
                                                     .per_rank = query->per_rank,
                                                     .per_thread = query->per_thread});
    analysis_run(&analysis);
    FILE *stream = output_file_open(arguments->output);
    export_folded(stream, callgraph);
    output_file_commit(stream);
    analysis_add_notes(&analysis, callgraph);
    tell_notes(&callgraph->notes);
    analysis_free(&analysis);
}

static void export_trace(struct run *run, const struct arguments *arguments)
{
    if (arguments->query.region || arguments->query.per_rank || arguments->query.per_thread)
        fail(STATUS_USAGE, "a trace is exported whole or by --ranks; --region, --per-rank and "
                           "--per-thread go with --format folded");
    struct analysis analysis = {.run = run, .query = &arguments->query};
    analysis_run(&analysis);
    struct selection selection;
    selection_make(&selection, run, &arguments->query);
    if (!trace_was_recorded(&selection))
        fail(STATUS_UNREADABLE, "%s has no trace; record one with hpcprof --trace", run->path);
    if (arguments->format == FORMAT_OTF2) {
        export_otf2(arguments->output, &selection);
    } else {
        FILE *stream = output_file_open(arguments->output);
        export_perfetto(stream, &selection);
        output_file_commit(stream);
    }
    notes_append(&analysis.notes, &run->notes);
    tell_notes(&analysis.notes);
    selection_free(&selection);
    analysis_free(&analysis);
}

int command_export(const struct arguments *arguments)
{
    if (arguments->format == FORMAT_OTF2 && !arguments->output)
        fail(STATUS_USAGE, "say which folder the OTF2 archive goes into, with -o FOLDER");
    struct run run;
    run_open(&run, arguments->paths.rows, arguments->paths.count);
    if (arguments->format == FORMAT_FOLDED)
        export_samples(&run, arguments);
    else
        export_trace(&run, arguments);
    run_close(&run);
    return STATUS_DONE;
}
