#include <sys/stat.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/html/report.h"
#include "reports/merge/merged_file.h"
#include "reports/merge/removal.h"
#include "reports/team/team.h"
#include "src/format/run_folder.h"

#define PAGE_FILE "report.html"

static const char *choose_output(const struct arguments *arguments, const struct run *run)
{
    if (arguments->output)
        return arguments->output;
    if (run->folder)
        return intern_format("%s%s" RUN_MERGED_FILE, run->folder,
                             ends_with(run->folder, "/") ? "" : "/");
    if (run->entries.rows[0].in_merged_file && arguments->paths.count == 1)
        return run->path;
    fail(STATUS_USAGE, "say where the merged file goes, with -o FILE");
}

/* A slip of the hand must not cost a rank's result or an unrelated file. */
static void check_replaceable(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode)))
        fail(STATUS_USAGE, "-o takes the name of a regular file, which %s is not", path);
    if (strcmp(file_name_of(path), PAGE_FILE) == 0)
        fail(STATUS_USAGE, "-o names the merged file; the page goes beside it as " PAGE_FILE);
    if (!exists || status.st_size == 0 || strcmp(file_name_of(path), RUN_MERGED_FILE) == 0)
        return;
    struct source source = {0};
    enum file_kind kind;
    if (source_open(&source, intern(path), &kind) || kind != FILE_MERGED)
        fail(STATUS_USAGE, "%s exists and is not a merged result; it was left as it is", path);
    source_close(&source);
}

/* Returns its path, or NULL if a file of the user's has the name. */
static const char *write_page(struct analysis *analysis, const char *merged_path)
{
    const char *path = intern_format("%.*s" PAGE_FILE,
                                     (int)(file_name_of(merged_path) - merged_path), merged_path);
    if (!page_may_replace(path)) {
        tell("%s is not one of hpcreport's pages, so it was left; `hpcreport html -o FILE` writes "
             "the page elsewhere",
             path);
        return NULL;
    }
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
    const char *path = choose_output(arguments, &run);
    check_replaceable(path);

    struct analysis analysis = {&run, &arguments->query};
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
    if (arguments->remove_rank_files)
        remove_rank_files(&run, path);
    analysis_free(&analysis);
    run_close(&run);
    return STATUS_DONE;
}
