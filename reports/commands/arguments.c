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

#define LARGEST_NUMBER 1e9
#define ONE_NANOSECOND 1e-9

const struct option_spec report_options[] = {
    {.name = "format",
     .type = OPTION_CHOICE,
     .offset = AT(format),
     .argument = FORMATS,
     .help =
         "text (the default), csv or json; html for diff and scaling; the last three for export"},
    {.name = "top",
     .type = OPTION_INTEGER,
     .offset = AT(top),
     .argument = "N",
     .help = "the N largest rows; 0: all. Default: 40 in text, else all",
     .highest = LARGEST_NUMBER},
    {.name = "ranks",
     .type = OPTION_LIST,
     .offset = AT(ranks),
     .argument = "LIST",
     .help = "only these ranks, such as 0-3,8"},
    {.name = "program",
     .type = OPTION_TEXT,
     .offset = AT(query.program),
     .argument = "NAME",
     .help = "only the ranks that ran this executable"},
    {.name = "region",
     .type = OPTION_TEXT,
     .offset = AT(query.region),
     .argument = "NAME",
     .help = "only this region, by name or path, with its children"},
    {.name = "per-rank",
     .type = OPTION_FLAG,
     .offset = AT(query.per_rank),
     .help = "a row for each rank"},
    {.name = "per-thread",
     .type = OPTION_FLAG,
     .offset = AT(query.per_thread),
     .help = "a row for each thread of each rank"},
    {.name = "by",
     .type = OPTION_CHOICE,
     .offset = AT(query.by),
     .argument = "function|site|size|line",
     .help = "how to break the rows down"},
    {.name = "callers",
     .type = OPTION_FLAG,
     .offset = AT(callers),
     .help = "turn the call graph bottom-up"},
    {.name = "from",
     .type = OPTION_NUMBER,
     .offset = AT(query.from_s),
     .argument = "S",
     .help = "only from this many seconds after the launch",
     .highest = LARGEST_NUMBER,
     .quantity = &quantity_seconds},
    {.name = "to",
     .type = OPTION_NUMBER,
     .offset = AT(query.to_s),
     .argument = "S",
     .help = "only up to this many seconds after the launch",
     .lowest = ONE_NANOSECOND,
     .highest = LARGEST_NUMBER,
     .quantity = &quantity_seconds},
    {.name = "fail-above",
     .type = OPTION_NUMBER,
     .offset = AT(fail_above_percent),
     .argument = "PERCENT",
     .help = "diff: exit with status 3 if the new run is slower by more",
     .highest = LARGEST_NUMBER},
    {.name = "weak",
     .type = OPTION_FLAG,
     .offset = AT(weak),
     .help = "scaling: the work grows with the ranks"},
    {.name = "remove-rank-files",
     .type = OPTION_FLAG,
     .offset = AT(remove_rank_files),
     .help = "merge: remove them once the merged file is verified"},
    {.name = "output",
     .letters = "o",
     .type = OPTION_TEXT,
     .offset = AT(output),
     .argument = "FILE",
     .help = "where to write"},
    {.name = "search-dir",
     .type = OPTION_LIST,
     .offset = AT(search_folders),
     .argument = "DIR",
     .help = "where to look for binaries that have moved"},
    {.name = "help",
     .letters = "h",
     .type = OPTION_FLAG,
     .offset = AT(help),
     .help = "print this text"},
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
    bool names_page = arguments->output && ends_with(arguments->output, ".html");
    for (int format = 0; format < (int)COUNT_OF(names); format++) {
        if (!strstr(accepted, intern_format(" format=%s ", names[format])))
            continue;
        notes_push(&allowed, names[format]);
        if (!is_given && (format == FORMAT_TEXT || (format == FORMAT_HTML && names_page)))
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
    struct option_parser parser = {
        .specs = report_options, .values = arguments, .names_operand = names_path};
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
