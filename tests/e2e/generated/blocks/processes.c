/* Children and new images. */
#include "support.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static void reap(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    say_status(status);
}

/* The daemon is adopted, so that its end can be waited for. */
static void in_daemon(body_fn body)
{
    struct meeting {
        sem_t named, adopted;
        pid_t daemon;
    } *meeting =
        mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(meeting != MAP_FAILED && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    sem_init(&meeting->named, 1, 0);
    sem_init(&meeting->adopted, 1, 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(daemon(1, 1) == 0);
        meeting->daemon = getpid();
        sem_post(&meeting->named);
        await(&meeting->adopted);
        body();
        broken("the daemon's body ends the process");
    }
    reap(child);
    await(&meeting->named);
    sem_post(&meeting->adopted);
    reap(meeting->daemon);
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 0) == 0);
    munmap(meeting, sizeof *meeting);
}

void in_child(enum fork how, body_fn body)
{
    if (how == DAEMON) {
        in_daemon(body);
        return;
    }
    pid_t child = how == FORK ? fork() : _Fork();
    if (child == 0) {
        body();
        broken("the child's body ends the process");
    }
    reap(child);
}

/* Two digits, made without stdio, which is not for a small stack or a bare fork. */
struct argument {
    char text[3];
};

static struct argument argument_for(image_number image)
{
    CHECK(image < 100);
    return (struct argument){{(char)('0' + image / 10), (char)('0' + image % 10)}};
}

static void exec_path(enum exec how, char *path, image_number image)
{
    struct argument argument = argument_for(image);
    char *words[] = {path, argument.text, NULL};
    char *bare_environment[] = {"OMP_WAIT_POLICY=passive", NULL};
    switch (how) {
    case EXECL:
        execl(path, path, argument.text, NULL);
        break;
    case EXECLE:
        execle(path, path, argument.text, NULL, bare_environment);
        break;
    case EXECLP:
        execlp(path, path, argument.text, NULL);
        break;
    case EXECV:
        execv(path, words);
        break;
    case EXECVE:
        execve(path, words, environ);
        break;
    case EXECVP:
        execvp(path, words);
        break;
    case EXECVPE:
        execvpe(path, words, environ);
        break;
    case EXECVEAT:
        execveat(AT_FDCWD, path, words, environ, 0);
        break;
    case FEXECVE:
        fexecve(open(path, O_RDONLY | O_CLOEXEC), words, environ);
        break;
    }
}

void exec_image(enum exec how, image_number image)
{
    exec_path(how, program_path, image);
    broken("exec succeeds");
}

void fail_to_exec(enum exec how)
{
    exec_path(how, "./no-such-program", 0);
    say("exec failed with", errno);
    work(2);
    show_mask();
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): it is tested
static pid_t start_by_vfork(char **words)
{
    pid_t child = vfork();
    if (child == 0) {
        /* As Python's subprocess does. The parent's handlers must stay as they are. */
        signal(SIGURG, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        execv("./no-such-program", words);
        execv(words[0], words);
        _exit(EXIT_FAILURE);
    }
    return child;
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

static int run_by_shell(enum spawn how, char **words)
{
    char *command;
    int status;
    CHECK(asprintf(&command, "exec '%s' %s", words[0], words[1]) > 0);
    if (how == SYSTEM) {
        status = system(command); // NOLINT(cert-env33-c): it is tested
    } else {
        char text[256];
        FILE *output = popen(command, "r"); // NOLINT(cert-env33-c): it is tested
        CHECK(output);
        while (fgets(text, sizeof text, output))
            CHECK(dprintf(STDOUT_FILENO, "piped %s", text) > 0);
        status = pclose(output);
    }
    free(command);
    return status;
}

void spawn(enum spawn how, image_number image)
{
    struct argument argument = argument_for(image);
    char *words[] = {program_path, argument.text, NULL};
    pid_t child;
    if (how == SYSTEM || how == POPEN) {
        say_status(run_by_shell(how, words));
        return;
    }
    if (how == VFORK)
        child = start_by_vfork(words);
    else
        CHECK((how == POSIX_SPAWN ? posix_spawn : posix_spawnp)(&child, words[0], NULL, NULL, words,
                                                                environ) == 0);
    reap(child);
    show_action(SIGURG);
}

void wait_for_no_child(void)
{
    say("wait failed with", wait(NULL) < 0 ? errno : 0);
}
