/* hpcreport: finds the command and runs it. */
#include <errno.h>
#include <strings.h>

#include "config.h"
#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/render/render.h"
#include "src/common/text.h"

#define TABLE_OPTIONS " format format=text format=csv format=json top "
#define SELECTION_OPTIONS " ranks program region output search-dir "
#define VIEW_OPTIONS TABLE_OPTIONS SELECTION_OPTIONS "per-rank per-thread by callers from to "

static const struct command {
    const char *name, *help, *options;
    int (*run)(const struct arguments *arguments);
} commands[] = {
    {.name = "merge",
     .help = "write one self-contained file, and print the summary",
     .options = TABLE_OPTIONS "output search-dir remove-rank-files ",
     .run = command_merge},
    {.name = "list",
     .help = "the runs in a result folder",
     .options = TABLE_OPTIONS "output ",
     .run = command_list},
    {.name = "html",
     .help = "write the page alone",
     .options = SELECTION_OPTIONS,
     .run = command_html},
    {.name = "export",
     .help = "write the samples or the trace for another viewer",
     .options =
         SELECTION_OPTIONS "format format=folded format=perfetto format=otf2 per-rank per-thread ",
     .run = command_export},
    {.name = "diff",
     .help = "what changed from one run to another",
     .options = TABLE_OPTIONS SELECTION_OPTIONS "format=html fail-above ",
     .run = command_diff},
    {.name = "scaling",
     .help = "speed-up and efficiency against rank count",
     .options = TABLE_OPTIONS SELECTION_OPTIONS "format=html weak ",
     .run = command_scaling},
    {.name = "command",
     .help = "control a running job, as hpcprof --command does",
     .options = TABLE_OPTIONS,
     .run = command_control},
};

static int print_help(void)
{
    puts("Usage: hpcreport COMMAND PATH [options]\n\n"
         "PATH is a result folder (its newest run is taken), a run's folder or a merged file.\n"
         "Times may have a unit: 500ms, 2min, 1:30:00.\n\n"
         "Commands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-12s %s\n", commands[i].name, commands[i].help);
    puts("\nViews:");
    for (const struct view *const *view = views; *view; view++)
        if (!((*view)->options & NOT_A_COMMAND))
            printf("  %-12s %s\n", (*view)->name, (*view)->help ? (*view)->help : "");
    puts("\nOptions:");
    options_print_help(stdout, report_options);
    return STATUS_DONE;
}

static enum content content_written(const struct command *command, enum format format)
{
    if (format == FORMAT_HTML || (command && command->run == command_html))
        return CONTENT_PAGE;
    if (format == FORMAT_FOLDED)
        return CONTENT_FOLDED;
    return format == FORMAT_PERFETTO ? CONTENT_PERFETTO : CONTENT_TABLE;
}

/* A merge, and an archive's folder, have rules of their own. */
static void check_output(const struct command *command, const struct arguments *arguments)
{
    if (arguments->help || arguments->format == FORMAT_OTF2 ||
        (command && command->run == command_merge))
        return;
    output_file_check(arguments->output, content_written(command, arguments->format));
}

static int run_command(const char *name, char **words)
{
    enum { TYPING_ERRORS_MAX = 3 };
    const struct command *command = NULL;
    const struct view *view = NULL;
    struct suggestions suggestions = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(name, commands[i].name) == 0)
            command = &commands[i];
        suggestions_offer(&suggestions, commands[i].name);
    }
    for (const struct view *const *each = views; *each; each++) {
        if ((*each)->options & NOT_A_COMMAND)
            continue;
        if (strcasecmp(name, (*each)->name) == 0)
            view = *each;
        suggestions_offer(&suggestions, (*each)->name);
    }
    if (!command && !view && suggestions.best[0].distance <= TYPING_ERRORS_MAX)
        fail(STATUS_USAGE, "unknown command '%s'; did you mean %s?", name,
             suggestions.best[0].name);
    if (!command && !view)
        fail(STATUS_USAGE, "unknown command '%s'; hpcreport --help lists the commands", name);

    struct arguments arguments;
    arguments_parse(&arguments, name, command ? command->options : VIEW_OPTIONS, words);
    if (!arguments.help && !arguments.paths.count)
        fail(STATUS_USAGE, "no path given; try: hpcreport %s results/", name);
    check_output(command, &arguments);
    int status;
    if (arguments.help)
        status = print_help();
    else if (command)
        status = command->run(&arguments);
    else
        status = command_view(&arguments, view);
    free(arguments.paths.rows);
    free(arguments.query.ranks.ranges.rows);
    return status;
}

int main(int argc, char **argv)
{
    xmalloc_set_program_name("hpcreport");
    if (argc < 2)
        fail(STATUS_USAGE, "no command given; try: hpcreport merge results/ (or --help)");
    const char *word = argv[1] + strspn(argv[1], "-");
    int status = STATUS_DONE;
    if (strcmp(word, "help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help();
    else if (strcmp(word, "version") == 0)
        puts("hpcreport " PACKAGE_VERSION);
    else
        status = run_command(argv[1], argv + 2);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(STATUS_UNREADABLE, "cannot write the output: %s", strerror(errno));
    return status;
}
