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
    {"merge", "write one self-contained file, and print the summary",
     TABLE_OPTIONS "output search-dir remove-rank-files ", command_merge},
    {"list", "the runs in a result folder", TABLE_OPTIONS "output ", command_list},
    {"html", "write the page alone", SELECTION_OPTIONS, command_html},
    {"export", "write the samples or the trace for another viewer",
     SELECTION_OPTIONS "format format=folded format=perfetto format=otf2 per-rank per-thread ",
     command_export},
    {"diff", "what changed from one run to another",
     TABLE_OPTIONS SELECTION_OPTIONS "format=html fail-above ", command_diff},
    {"scaling", "speed-up and efficiency against rank count",
     TABLE_OPTIONS SELECTION_OPTIONS "format=html weak ", command_scaling},
    {"command", "control a running job, as hpcprof --command does", TABLE_OPTIONS, command_control},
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
        printf("  %-12s %s\n", (*view)->name, (*view)->help);
    puts("\nOptions:");
    options_print_help(stdout, report_options);
    return STATUS_DONE;
}

/* A merge, and an archive's folder, have rules of their own. */
static void check_output(const struct command *command, const struct arguments *arguments)
{
    if (arguments->help || arguments->format == FORMAT_OTF2 ||
        (command && command->run == command_merge))
        return;
    bool is_page = arguments->format == FORMAT_HTML || (command && command->run == command_html);
    output_file_check(arguments->output, is_page                                ? CONTENT_PAGE
                                         : arguments->format == FORMAT_FOLDED   ? CONTENT_FOLDED
                                         : arguments->format == FORMAT_PERFETTO ? CONTENT_PERFETTO
                                                                                : CONTENT_TABLE);
}

static int run_command(const char *name, char **words)
{
    const struct command *command = NULL;
    const struct view *view = NULL;
    struct suggestions suggestions = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        command = strcasecmp(name, commands[i].name) == 0 ? &commands[i] : command;
        suggestions_offer(&suggestions, commands[i].name);
    }
    for (const struct view *const *each = views; *each; each++) {
        view = strcasecmp(name, (*each)->name) == 0 ? *each : view;
        suggestions_offer(&suggestions, (*each)->name);
    }
    if (!command && !view && suggestions.best[0].distance <= 3)
        fail(STATUS_USAGE, "unknown command '%s'; did you mean %s?", name,
             suggestions.best[0].name);
    if (!command && !view)
        fail(STATUS_USAGE, "unknown command '%s'; hpcreport --help lists the commands", name);

    struct arguments arguments;
    arguments_parse(&arguments, name, command ? command->options : VIEW_OPTIONS, words);
    if (!arguments.help && !arguments.paths.count)
        fail(STATUS_USAGE, "no path given; try: hpcreport %s results/", name);
    check_output(command, &arguments);
    int status = arguments.help ? print_help()
                 : command      ? command->run(&arguments)
                                : command_view(&arguments, view);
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
