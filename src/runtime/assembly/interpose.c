#include "src/runtime/assembly/interpose.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "src/runtime/assembly/ending.h"
#include "src/runtime/assembly/keeper.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/sites.h"

/* What is loaded next may take the same addresses. dlopen needs no wrapper, and would look for
 * libraries along our run path and not the caller's if it had one. */
EXPORTED int dlclose(void *library)
{
    int status = NEXT(dlclose)(library);
    __atomic_fetch_add(&module_unloads, 1, __ATOMIC_RELEASE);
    sites_note_unload();
    return status;
}

/* The kernel lets only a lone thread enter a namespace of users or of mounts. */
static int resume_keeper(bool was_running, int result)
{
    if (was_running)
        keeper_start();
    return result;
}

EXPORTED int unshare(int flags)
{
    bool was_running = keeper_stop();
    return resume_keeper(was_running, NEXT(unshare)(flags));
}

EXPORTED int setns(int descriptor, int kinds)
{
    bool was_running = keeper_stop();
    return resume_keeper(was_running, NEXT(setns)(descriptor, kinds));
}

static __typeof__(&syscall) next_syscall;

void interpose_start(void)
{
    POKE(next_syscall, NEXT(syscall));
}

/* An allocator may call this while it starts, when the loader cannot be asked for the next one. */
static long pass_on(long number, const long words[6])
{
    __typeof__(&syscall) next = PEEK(next_syscall);
    if (next)
        return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    long result = kernel_call6(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    enum { ERROR_NUMBER_MAX = 4095 };
    if (result >= 0 || result < -ERROR_NUMBER_MAX)
        return result;
    errno = (int)-result;
    return -1;
}

EXPORTED long syscall(long number, ...)
{
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    if (number == SYS_exit_group)
        ending_write_last(ENDED_EXIT);
    if (number == SYS_exit)
        thread_exit_abruptly();
    if (number == SYS_sigaltstack)
        return signal_stack_change((const stack_t *)words[0], (stack_t *)words[1]);
    long result = pass_on(number, words);
    if (number != SYS_perf_event_open || result < 0 || !descriptors_are_for_papi)
        return result;
    result = descriptors_move_aside((int)result);
    if (result < 0)
        errno = EMFILE;
    return result;
}
