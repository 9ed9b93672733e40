#include <sys/stat.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/html/report.h"
#include "reports/load/liveness.h"
#include "reports/merge/destination.h"
#include "reports/merge/removal.h"
#include "reports/team/team.h"

/* Returns its path, or NULL if a file of the user's has the name. */
static const char *write_page(struct analysis *analysis, const char *merged_path)
{
    const char *path = destination_of_page(merged_path);
    if (!output_file_may_write(path, CONTENT_PAGE)) {
        tell("%s is not one of hpcreport's pages, so it was left; `hpcreport html -o FILE` writes "
             "the page elsewhere",
             path);
        return NULL;
    }
    struct stat merged;
    if (stat(merged_path, &merged) == 0)
        output_file_restrict(merged.st_mode);
    FILE *stream = output_file_open(path);
    report_write(stream, analysis);
    output_file_commit(stream);
    return path;
}

int command_merge(const struct arguments *arguments)
{
    team_start();
    struct run run;
    run_open(&run, arguments->paths.rows, arguments->paths.count);
    const char *path = destination_of_merge(arguments->output, &run, arguments->paths.count);
    output_file_restrict(run_common_mode(&run));
    /* Asked first: a job that ends during the merge may have written more than was copied. */
    bool may_be_live = arguments->remove_rank_files && run_may_be_live(&run);

    struct analysis analysis = {.run = &run, .query = &arguments->query};
    struct merged_file file;
    merged_file_begin(&file, path, &analysis);
    summary_ask(&analysis, arguments);
    report_ask(&analysis);
    analysis_run(&analysis);
    merged_file_commit(&file);
    run_follow_merge(&run, path);

    const char *page = write_page(&analysis, path);
    summary_print(stdout, &analysis, arguments);
    fflush(stdout);
    tell("wrote %s%s%s", path, page ? " and " : "", page ? page : "");
    if (may_be_live)
        tell("the job may still be running, so its rank files were kept");
    else if (arguments->remove_rank_files)
        remove_rank_files(&file);
    analysis_free(&analysis);
    run_close(&run);
    return STATUS_DONE;
}
