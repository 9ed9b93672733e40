#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/html/report.h"

int command_html(const struct arguments *arguments)
{
    if (!arguments->output)
        fail(STATUS_USAGE, "say where the page goes, with -o FILE");
    struct run run;
    run_open(&run, arguments->paths.rows, arguments->paths.count);
    output_file_restrict(run_common_mode(&run));
    struct analysis analysis = {.run = &run, .query = &arguments->query};
    report_ask(&analysis);
    analysis_run(&analysis);
    FILE *stream = output_file_open(arguments->output);
    report_write(stream, &analysis);
    output_file_commit(stream);
    FOR_ROWS (note, run.notes.list)
        tell("note: %s", *note);
    analysis_free(&analysis);
    run_close(&run);
    return STATUS_DONE;
}
