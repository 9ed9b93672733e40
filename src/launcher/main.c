/* hpcprof: checks the options, prepares the environment, and becomes the program. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "config.h"
#include "src/common/installation.h"
#include "src/common/search.h"
#include "src/launcher/check.h"
#include "src/launcher/combinations.h"
#include "src/launcher/environment.h"
#include "src/launcher/event_check.h"
#include "src/launcher/program.h"
#include "src/launcher/refusal.h"
#include "src/launcher/repeat.h"

/* For a setting of which 0 is a value. */
enum { NOT_GIVEN = -1 };

/* The parts of `hpcprof [options] [--] program [arguments]`, as pointers into argv. */
struct command_line {
    char **options, **options_end;
    char **command; /* the program and its arguments; ends with NULL, and may be empty */
};

static void print_help(void)
{
    puts("Usage: mpirun -n N hpcprof [options] [--] program [arguments]\n\n"
         "Profiles an unmodified program. `hpcreport merge results/` prints the report.\n"
         "Long options take one dash or two. Times and sizes may have a unit: 500ms, 1:30:00, "
         "2GB.\n");
    options_print_help(stdout, settings_options);
}

static void check_run_name(const char *name)
{
    enum { ROOM_FOR_SUFFIX = 8 };
    if (name && (strchr(name, '/') || *name == '.' || strlen(name) > NAME_MAX - ROOM_FOR_SUFFIX))
        refuse(EXIT_USAGE,
               "--name takes one folder name of at most %d bytes, with no '/' and no leading '.'; "
               "--result-dir says where it goes",
               NAME_MAX - ROOM_FOR_SUFFIX);
}

static void refuse_wrong_order(char **options, char **command)
{
    char corrected[MESSAGE_MAX];
    program_suggest_order(options, command, corrected, sizeof corrected);
    refuse(EXIT_USAGE, "hpcprof goes after %s, so that it runs in each rank: %s",
           file_name_of(*command), corrected);
}

static __attribute__((noreturn)) void refuse_to_run(const char *name, int cause)
{
    refuse(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE, "cannot run '%s': %s", name,
           cause == ENOENT ? "program not found" : strerror(cause));
}

/* hpcreport has what it takes to read the ranks' answers. A word after the options names the
 * folder. */
static __attribute__((noreturn)) void hand_over_command(const struct settings *settings,
                                                        const char *folder)
{
    static const char *const names[] = {"pause", "resume", "stop", "mark", "status"};
    char program[PATH_MAX], run[PATH_MAX];
    const char *path = folder ? folder : settings->result_dir;
    if (settings->name && path_format(run, "%s/%s", path, settings->name))
        path = run;
    if (installation_find_hpcreport(program))
        execl(program, program, "command", names[settings->command], "--", path, NULL);
    refuse_to_run("hpcreport", errno);
}

static bool names_program(const char *word)
{
    char path[PATH_MAX];
    return search_program(word, path) == 0;
}

/* Fills in the parser's settings. `words` follow hpcprof's own name. */
static struct command_line parse_command_line(struct option_parser *parser, char **words)
{
    char **next = words;
    while (option_is_next(*next))
        if (!option_parse(parser, &next))
            refuse(EXIT_USAGE, "%s", parser->error);
    bool has_separator = *next && strcmp(*next, "--") == 0;
    return (struct command_line){
        .options = words, .options_end = next, .command = has_separator ? next + 1 : next};
}

static void print_help_or_version(const struct settings *settings)
{
    if (job.rank != 0)
        return;
    if (settings->help)
        print_help();
    else
        puts("hpcprof " PACKAGE_VERSION);
}

/* Refuses what cannot work, and puts the events into the form that the runtime takes. */
static void check_settings(struct settings *settings, const struct option_parser *parser,
                           char **command)
{
    check_run_name(settings->name);
    if (settings->events)
        settings->events = event_check(settings->events);
    if (settings->sample_event)
        settings->sample_on = event_check_for_sampling(settings->sample_event);
    combinations_check(settings, parser, command);
}

/* For --check. `program` may be NULL. */
static void describe_machine(const struct settings *settings, const char *program)
{
    if (job.rank == 0)
        check_print(settings);
    if (program)
        warn("--check only looks at this machine and the options, so '%s' was not run", program);
}

static void find_program(const struct command_line *line, char path[PATH_MAX])
{
    const char *program = *line->command;
    if (!program)
        refuse(EXIT_USAGE, "no program given; usage: mpirun -n N hpcprof [options] program");
    if (program_is_mpi_launcher(program))
        refuse_wrong_order(line->options, line->command);
    int cause = search_program(program, path);
    if (cause)
        refuse_to_run(program, cause);
}

/* With --repeat, this returns once in the child of each repetition, and never in the parent. */
static void prepare_profiling(const struct settings *settings, const struct command_line *line,
                              const char *path)
{
    const char *why_unreachable = program_why_unreachable(path);
    bool can_be_profiled = !why_unreachable;
    if (!can_be_profiled)
        warn("'%s' %s, so nothing can be measured; running it without profiling", *line->command,
             why_unreachable);
    if (settings->repeat)
        repeat_in_children(settings, line->options, line->options_end, can_be_profiled);
    else if (can_be_profiled)
        environment_prepare(*settings, line->options, line->options_end);
}

static __attribute__((noreturn)) void become_program(const char *path, char **command)
{
    execvp(path, command);
    /* The program itself has been found, so what is missing is its interpreter. */
    if (errno == ENOENT)
        refuse(
            EXIT_NOT_FOUND,
            "cannot run '%s': its interpreter was not found; a script may have Windows line ends",
            *command);
    refuse_to_run(*command, errno);
}

int main(int argc, char **argv)
{
    job_identify(&job);
    struct settings settings = {.result_dir = "results",
                                .checkpoint_interval_s = NOT_GIVEN,
                                .data_limit_mb = NOT_GIVEN,
                                .command = NOT_GIVEN};
    struct option_parser parser = {settings_options, &settings, names_program};
    struct command_line line = parse_command_line(&parser, argc > 0 ? argv + 1 : argv);
    if (settings.help || settings.version) {
        print_help_or_version(&settings);
        return EXIT_SUCCESS;
    }
    check_settings(&settings, &parser, line.command);
    if (settings.check) {
        describe_machine(&settings, *line.command);
        return EXIT_SUCCESS;
    }
    if (settings.command != NOT_GIVEN)
        hand_over_command(&settings, *line.command);

    char path[PATH_MAX];
    find_program(&line, path);
    prepare_profiling(&settings, &line, path);
    become_program(path, line.command);
}
