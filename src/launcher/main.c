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

int main(int argc, char **argv)
{
    job_identify(&job);
    struct settings settings = {
        .result_dir = "results", .checkpoint_interval_s = -1, .data_limit_mb = -1, .command = -1};
    struct option_parser parser = {settings_options, &settings, names_program};
    char **command = argv + (argc > 0);
    while (option_is_next(*command))
        if (!option_parse(&parser, &command))
            refuse(EXIT_USAGE, "%s", parser.error);
    char **options_end = command;
    command += *command && strcmp(*command, "--") == 0;

    if (settings.help || settings.version) {
        if (job.rank == 0 && settings.help)
            print_help();
        else if (job.rank == 0)
            puts("hpcprof " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    check_run_name(settings.name);
    if (settings.events)
        settings.events = event_check(settings.events);
    if (settings.sample_event)
        settings.sample_on = event_check_for_sampling(settings.sample_event);
    combinations_check(&settings, &parser, command);
    if (settings.check) {
        if (job.rank == 0)
            check_print(&settings);
        if (*command)
            warn("--check only looks at this machine and the options, so '%s' was not run",
                 *command);
        return EXIT_SUCCESS;
    }
    if (settings.command >= 0)
        hand_over_command(&settings, *command);
    if (!*command)
        refuse(EXIT_USAGE, "no program given; usage: mpirun -n N hpcprof [options] program");
    if (program_is_mpi_launcher(*command))
        refuse_wrong_order(argv + 1, command);

    char path[PATH_MAX];
    int cause = search_program(*command, path);
    if (cause)
        refuse_to_run(*command, cause);
    const char *unreachable = program_why_unreachable(path);
    if (unreachable)
        warn("'%s' %s, so nothing can be measured; running it without profiling", *command,
             unreachable);
    if (settings.repeat)
        repeat_in_children(&settings, argv + 1, options_end, !unreachable);
    else if (!unreachable)
        environment_prepare(settings, argv + 1, options_end);
    execvp(path, command);
    if (errno == ENOENT)
        refuse(
            EXIT_NOT_FOUND,
            "cannot run '%s': its interpreter was not found; a script may have Windows line ends",
            *command);
    refuse_to_run(*command, errno);
}
