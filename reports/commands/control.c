/* What `hpcprof --command` runs: appends a line to the run's command file, and waits for each
 * rank's next record to say that it has read that far. */
#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/load/liveness.h"
#include "src/format/run_folder.h"
#include "src/format/schedule.h"

enum { POLLS_AWAITED = 3, GRACE_S = 5, LOOKS_PER_POLL = 4, SHORTEST_LOOK_NS = 20 * NS_IN_MS };

static bool is_live(const struct run_folder *folder)
{
    struct run run;
    run_open_folder(&run, folder);
    bool live = run_may_be_live(&run);
    run_close(&run);
    return live;
}

/* The one run that is going on; failing that, the newest. */
static struct run_folder choose_run(const char *path, bool *live)
{
    run_folders folders = {0};
    folders_find_runs(path, &folders);
    struct run_folder chosen = folders.rows[folders.count - 1];
    struct notes running = {0};
    FOR_ROWS (folder, folders)
        if (is_live(folder)) {
            chosen = *folder;
            notes_push(&running, folder->path);
        }
    if (running.list.count > 1) {
        FOR_ROWS (name, running.list)
            tell("running: %s", *name);
        fail(STATUS_USAGE,
             "%zu runs are going on; choose one with --name NAME or --result-dir FOLDER",
             running.list.count);
    }
    *live = running.list.count;
    free(running.list.rows);
    free(folders.rows);
    return chosen;
}

static bool is_ours(const struct run_folder *folder)
{
    struct stat status;
    return stat(folder->path, &status) == 0 && status.st_uid == geteuid();
}

/* Returns the size of the file with the command in it. */
static uint64_t send_command(const struct run_folder *folder, const char *command)
{
    const char *path = intern_format("%s/" RUN_COMMANDS, folder->path),
               *line = intern_format("%s\n", command);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                    S_IRUSR | S_IWUSR);
    off_t end =
        file >= 0 && file_write_all(file, line, strlen(line)) ? lseek(file, 0, SEEK_CUR) : -1;
    if (end < 0 || close(file) != 0)
        fail(STATUS_UNREADABLE, "cannot write %s: %s", path, strerror(errno));
    return (uint64_t)end;
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct answers {
    struct rank_set obeyed, silent;
    uint64_t ranks_expected;
};

static void free_answers(struct answers *answers)
{
    free(answers->obeyed.ranges.rows);
    free(answers->silent.ranges.rows);
}

static struct answers read_answers(const struct run_folder *folder, uint64_t sent)
{
    struct run run;
    run_open_folder(&run, folder);
    struct answers answers = {.ranks_expected = run.ranks_expected};
    ARRAY_OF(uint64_t) silent = {0};
    FOR_ROWS (entry, run.entries) {
        if (entry > run.entries.rows && entry[-1].rank == entry->rank)
            continue;
        if (entry->commands_obeyed >= sent)
            rank_set_add(&answers.obeyed, entry->rank, entry->rank);
        else if (entry_may_be_live(entry))
            ARRAY_PUSH(silent, entry->rank);
    }
    FOR_ROWS (entry, run.starting)
        if (entry_may_be_live(entry) && !rank_set_has(&answers.obeyed, entry->rank))
            ARRAY_PUSH(silent, entry->rank);
    ARRAY_SORT(silent, by_value);
    FOR_ROWS (rank, silent)
        if (rank == silent.rows || rank[-1] != *rank)
            rank_set_add(&answers.silent, *rank, *rank);
    free(silent.rows);
    run_close(&run);
    return answers;
}

static struct answers await_answers(const struct run_folder *folder, uint64_t sent)
{
    for (uint64_t start = read_clock_ns(CLOCK_MONOTONIC);;) {
        struct answers answers = read_answers(folder, sent);
        uint64_t interval = schedule_command_interval(
            LARGER(answers.ranks_expected, rank_set_size(&answers.silent)));
        uint64_t patience_ns = POLLS_AWAITED * interval + GRACE_S * NS_PER_SECOND;
        if (!answers.silent.ranges.count || read_clock_ns(CLOCK_MONOTONIC) - start > patience_ns)
            return answers;
        free_answers(&answers);
        uint64_t pause = LARGER(interval / LOOKS_PER_POLL, SHORTEST_LOOK_NS);
        nanosleep(
            &(struct timespec){(time_t)(pause / NS_PER_SECOND), (long)(pause % NS_PER_SECOND)},
            NULL);
    }
}

static int deliver(const struct run_folder *folder, const char *command, bool is_status)
{
    struct answers answers = await_answers(folder, send_command(folder, command));
    uint64_t obeyed = rank_set_size(&answers.obeyed);
    bool is_unanswered = answers.silent.ranges.count;
    if (obeyed && !is_status)
        tell("%s: obeyed by %zu rank%s of %s", command, (size_t)obeyed, plural(obeyed),
             folder->path);
    if (is_unanswered)
        tell("%s did not answer: stopped, still starting, or without MPI or threads (such a "
             "program needs --checkpoint-interval). The command stays in force.",
             rank_set_subject(&answers.silent));
    else if (!obeyed && !is_status)
        tell("%s ended before it could obey", folder->path);
    free_answers(&answers);
    return is_unanswered || !obeyed ? STATUS_UNREADABLE : STATUS_DONE;
}

int command_control(const struct arguments *arguments)
{
    static const char *const commands[] = {"status", "pause", "resume", "stop", "mark"};
    size_t which = 0;
    while (which < COUNT_OF(commands) && strcasecmp(arguments->paths.rows[0], commands[which]) != 0)
        which++;
    if (which == COUNT_OF(commands) || arguments->paths.count != 2)
        fail(STATUS_USAGE, "usage: hpcreport command pause|resume|stop|mark|status PATH");
    bool is_status = strcmp(commands[which], "status") == 0, live;
    struct run_folder folder = choose_run(arguments->paths.rows[1], &live);
    if (!is_status && !live)
        fail(STATUS_UNREADABLE, "no run is going on in %s", arguments->paths.rows[1]);
    if (!is_status && !is_ours(&folder))
        fail(STATUS_UNREADABLE, "%s is another user's run; only its owner can control it",
             folder.path);
    int status =
        live && is_ours(&folder) ? deliver(&folder, commands[which], is_status) : STATUS_DONE;
    if (!is_status)
        return status;

    tell("%s %s", folder.path, live ? "is running" : "has ended");
    struct arguments of_run = *arguments;
    of_run.paths.rows = (char *[]){(char *)folder.path};
    of_run.paths.count = 1;
    return command_view(&of_run, &status_view);
}
