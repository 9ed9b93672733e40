#include "reports/commands/arguments.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "reports/base/intern.h"
#include "reports/base/status.h"
#include "reports/render/render.h"
#include "reports/symbols/symbols.h"
#include "src/common/text.h"

#define FORMATS "text|csv|json|html|folded|perfetto|otf2" /* in the order of enum format */
#define AT(field) offsetof(struct arguments, field)

const struct option_spec report_options[] = {
    {"format", NULL, OPTION_CHOICE, AT(format), FORMATS,
     "text (the default), csv or json; html for diff and scaling; the last three for export"},
    {"top", NULL, OPTION_INTEGER, AT(top), "N",
     "the N largest rows; 0: all. Default: 40 in text, else all", 0, 1e9},
    {"ranks", NULL, OPTION_LIST, AT(ranks), "LIST", "only these ranks, such as 0-3,8"},
    {"program", NULL, OPTION_TEXT, AT(query.program), "NAME",
     "only the ranks that ran this executable"},
    {"region", NULL, OPTION_TEXT, AT(query.region), "NAME",
     "only this region, by name or path, with its children"},
    {"per-rank", NULL, OPTION_FLAG, AT(query.per_rank), NULL, "a row for each rank"},
    {"per-thread", NULL, OPTION_FLAG, AT(query.per_thread), NULL,
     "a row for each thread of each rank"},
    {"by", NULL, OPTION_CHOICE, AT(query.by), "function|site|size|line",
     "how to break the rows down"},
    {"callers", NULL, OPTION_FLAG, AT(callers), NULL, "turn the call graph bottom-up"},
    {"from", NULL, OPTION_NUMBER, AT(query.from_s), "S",
     "only from this many seconds after the launch", 0, 1e9, &quantity_seconds},
    {"to", NULL, OPTION_NUMBER, AT(query.to_s), "S",
     "only up to this many seconds after the launch", 1e-9, 1e9, &quantity_seconds},
    {"fail-above", NULL, OPTION_NUMBER, AT(fail_above_percent), "PERCENT",
     "diff: exit with status 3 if the new run is slower by more", 0, 1e9},
    {"weak", NULL, OPTION_FLAG, AT(weak), NULL, "scaling: the work grows with the ranks"},
    {"remove-rank-files", NULL, OPTION_FLAG, AT(remove_rank_files), NULL,
     "merge: remove them once the merged file is verified"},
    {"output", "o", OPTION_TEXT, AT(output), "FILE", "where to write"},
    {"search-dir", NULL, OPTION_LIST, AT(search_folders), "DIR",
     "where to look for binaries that have moved"},
    {"help", "h", OPTION_FLAG, AT(help), NULL, "print this text"},
    {0},
};

/* Without --format, the output's ending may choose; otherwise the command's first format applies.
 */
static void settle_format(struct arguments *arguments, const char *command, const char *accepted)
{
    static const char *const names[] = {"text",   "csv",      "json", "html",
                                        "folded", "perfetto", "otf2"};
    struct notes allowed = {0};
    bool is_allowed = false, is_given = arguments->format >= 0;
    for (int format = 0; format < (int)COUNT_OF(names); format++) {
        if (!strstr(accepted, intern_format(" format=%s ", names[format])))
            continue;
        notes_push(&allowed, names[format]);
        if (!is_given && (format == FORMAT_TEXT || (format == FORMAT_HTML && arguments->output &&
                                                    ends_with(arguments->output, ".html"))))
            arguments->format = format;
        is_allowed |= arguments->format == format;
    }
    if (allowed.list.count && !is_allowed && !arguments->help)
        fail(STATUS_USAGE, "%s takes one of these as --format: %s", command,
             notes_join(&allowed, ", "));
    free(allowed.list.rows);
}

/* Those of a view are checked against the view. */
static void check_combinations(const struct arguments *arguments, const char *command)
{
    if (arguments->query.to_s > 0 && arguments->query.to_s <= arguments->query.from_s)
        fail(STATUS_USAGE, "--to must be later than --from");
    if (arguments->callers && arguments->query.by != BY_FUNCTION)
        fail(STATUS_USAGE, "--callers turns callgraph's functions bottom-up, so it does not go "
                           "with --by site, size or line");
    if (arguments->top > 0 && arguments->format == FORMAT_HTML)
        fail(STATUS_USAGE, "a page chooses its own rows, so --top does not go with --format html");
    if (arguments->top > 0 && strcasecmp(command, "scaling") == 0)
        fail(STATUS_USAGE,
             "scaling has a row for each run that is named, so it does not take --top");
    bool prints_no_table = strcasecmp(command, "command") == 0 && arguments->paths.count &&
                           strcasecmp(arguments->paths.rows[0], "status") != 0;
    if (prints_no_table && (arguments->top >= 0 || arguments->format != FORMAT_TEXT))
        fail(STATUS_USAGE, "only `command status` prints a table, and takes --format and --top");
}

/* Not an error: a script may list the places of several machines. */
static void tell_of_absent_folders(const char *list)
{
    char folder[PATH_MAX];
    while (list && text_next_item(&list, folder, sizeof folder))
        if (access(intern_format("%s/", folder), X_OK) != 0)
            tell("--search-dir %s cannot be searched: %s", folder, strerror(errno));
}

static bool names_path(const char *word)
{
    return access(word, F_OK) == 0;
}

void arguments_parse(struct arguments *arguments, const char *command, const char *accepted,
                     char **words)
{
    *arguments = (struct arguments){.top = -1, .format = -1, .fail_above_percent = -1};
    struct option_parser parser = {report_options, arguments, names_path};
    for (bool options_ended = false; *words;) {
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
            words++;
        } else if (options_ended || !option_is_next(*words)) {
            ARRAY_PUSH(arguments->paths, *words++);
        } else {
            const struct option_spec *spec = option_parse(&parser, &words);
            if (!spec)
                fail(STATUS_USAGE, "%s", parser.error);
            if (!arguments->help && !strstr(accepted, intern_format(" %s ", spec->name)))
                fail(STATUS_USAGE, "%s does not take --%s", command, spec->name);
        }
    }
    const char *wrong =
        arguments->ranks ? rank_set_parse(&arguments->query.ranks, arguments->ranks) : NULL;
    if (wrong)
        fail(STATUS_USAGE, "--ranks takes ranks and ranges such as 0-3,8, not '%s'", wrong);
    settle_format(arguments, command, accepted);
    check_combinations(arguments, command);
    arguments->has_breakdown = option_was_given(&parser, "by");
    if (arguments->callers)
        arguments->query.by = BY_CALLER;
    arguments->query.region = intern(arguments->query.region);
    tell_of_absent_folders(arguments->search_folders);
    symbols_search_in(arguments->search_folders);
}
