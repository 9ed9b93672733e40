#include "src/runtime/assembly/exits.h"

#include <alloca.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/runtime/assembly/ending.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/go.h"
#include "src/runtime/base/kernel.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/base/signals/actions.h"

/* Found beforehand: these are called in signal handlers and in children of vfork, where the loader
 * may be locked and the stack may be tiny. */
static struct {
    void *exit, *execve, *execvpe;
} next;

static void end_at_once(int status)
{
    ending_write_last(ENDED_EXIT);
    kernel_call(SYS_exit_group, status, 0, 0);
}

static void end_quickly(void)
{
    ending_write_last(ENDED_EXIT);
}

void exits_start(void)
{
    next_definition(&next.exit, "_exit");
    next_definition(&next.execve, "execve");
    next_definition(&next.execvpe, "execvpe");
    at_quick_exit(end_quickly);
    go_catch_exit(end_at_once);
}

static void on_exit_done(int status, void *unused)
{
    ending_write_last(ENDED_EXIT);
}

/* The destructors of the program's libraries come after ours, and a new handler after them. */
__attribute__((destructor)) static void on_unload(void)
{
    if (checkers.sanitizer || on_exit(on_exit_done, NULL) != 0)
        ending_write_last(ENDED_EXIT);
}

/* A sanitizer's own _exit gives its verdict. */
EXPORTED void _exit(int status)
{
    ending_write_last(ENDED_EXIT);
    void (*next_exit)(int) = PEEK(next.exit);
    if (next_exit)
        next_exit(status);
    for (;;)
        kernel_call(SYS_exit_group, status, 0, 0);
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

/* The parent exits inside the C library. */
EXPORTED int daemon(int keeps_folder, int keeps_streams)
{
    ending_expect(ENDED_EXIT);
    int result = NEXT(daemon)(keeps_folder, keeps_streams);
    ending_expect(ENDED_NOT_YET);
    return result;
}

/* A search along PATH fails many times, and must not write a record for each. */
static bool leave_for(const char *file)
{
    int saved_errno = errno;
    bool may_succeed = owner_is_caller() && (!strchr(file, '/') || access(file, X_OK) == 0);
    errno = saved_errno;
    if (may_succeed) {
        ending_expect(ENDED_EXEC);
        actions_hand_over(true);
    }
    return may_succeed;
}

static int come_back(bool has_left, int result)
{
    int saved_errno = errno;
    if (has_left) {
        actions_hand_over(false);
        ending_expect(ENDED_NOT_YET);
    }
    errno = saved_errno;
    return result;
}

EXPORTED int execve(const char *path, char *const words[], char *const environment[])
{
    __typeof__(&execve) next_execve = next_definition(&next.execve, "execve");
    bool has_left = leave_for(path);
    return come_back(has_left, next_execve(path, words, environment));
}

EXPORTED int execvpe(const char *file, char *const words[], char *const environment[])
{
    __typeof__(&execvpe) next_execvpe = next_definition(&next.execvpe, "execvpe");
    bool has_left = leave_for(file);
    return come_back(has_left, next_execvpe(file, words, environment));
}

EXPORTED int fexecve(int descriptor, char *const words[], char *const environment[])
{
    bool has_left = leave_for("");
    return come_back(has_left, NEXT(fexecve)(descriptor, words, environment));
}

#if __GLIBC_PREREQ(2, 34)
EXPORTED int execveat(int folder, const char *path, char *const words[], char *const environment[],
                      int flags)
{
    bool has_left = leave_for("");
    return come_back(has_left, NEXT(execveat)(folder, path, words, environment, flags));
}
#endif

EXPORTED int execv(const char *path, char *const words[])
{
    return execve(path, words, environ);
}

EXPORTED int execvp(const char *file, char *const words[])
{
    return execvpe(file, words, environ);
}

static int exec_listed(__typeof__(&execve) exec, const char *file, const char *first, va_list rest,
                       bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **words = alloca(count * sizeof *words);
    words[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        words[i] = va_arg(rest, char *);
    return exec(file, words, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LISTED(name, exec, has_environment)                            \
    EXPORTED int name(const char *file, const char *first, ...)             \
    {                                                                       \
        va_list rest;                                                       \
        va_start(rest, first);                                              \
        int result = exec_listed(exec, file, first, rest, has_environment); \
        va_end(rest);                                                       \
        return result;                                                      \
    }

EXEC_LISTED(execl, execve, false)
EXEC_LISTED(execle, execve, true)
EXEC_LISTED(execlp, execvpe, false)
