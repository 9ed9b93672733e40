/* The C library functions that we stand in front of, to learn of new threads, closed libraries and
 * sudden exits. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/runtime/base/modules.h"
#include "src/runtime/base/next.h"
#include "src/runtime/calls/sites.h"
#include "src/runtime/keeper/keeper.h"
#include "src/runtime/output/host.h"
#include "src/runtime/process.h"
#include "src/runtime/thread.h"

struct thread_start {
    void *(*function)(void *);
    void *argument;
};

static void *run_attached(void *packed)
{
    struct thread_start start = *(struct thread_start *)packed;
    free(packed);
    if (thread_attach() && !host_is_script_runner())
        keeper_start();
    return start.function(start.argument);
}

/* A thread that MPI starts for itself, or that such a thread starts, is not the user's. */
EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*function)(void *), void *argument)
{
    const struct thread *creator = thread_if_attached();
    if (!creator && syscall(SYS_gettid) == getpid())
        creator = thread_attach();
    struct thread_start *start = creator && !creator->call_frame ? malloc(sizeof *start) : NULL;
    if (!start)
        return NEXT(pthread_create)(handle, attributes, function, argument);
    *start = (struct thread_start){function, argument};
    int status = NEXT(pthread_create)(handle, attributes, run_attached, start);
    if (status != 0)
        free(start);
    return status;
}

/* What is loaded next may take the same addresses. dlopen needs no wrapper, and would look for
 * libraries along our run path and not the caller's if it had one. */
EXPORTED int dlclose(void *library)
{
    int status = NEXT(dlclose)(library);
    __atomic_fetch_add(&module_unloads, 1, __ATOMIC_RELEASE);
    sites_note_unload();
    return status;
}

/* A program that opens PAPI after our start would share our copy. */
EXPORTED int PAPI_library_init(int version);

int PAPI_library_init(int version)
{
    struct thread *thread = thread_if_attached();
    if (thread || process_is_caller())
        events_give_up_papi(thread ? &thread->counters.sources : NULL);
    int (*next)(int) = dlsym(RTLD_NEXT, "PAPI_library_init");
    if (!next)
        next = next_in_any_module("PAPI_library_init");
    return next ? next(version) : -1;
}

static void __attribute__((noreturn)) end_at_once(int status)
{
    process_end(ENDED_EXIT);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _exit(int status)
{
    end_at_once(status);
}

EXPORTED void _Exit(int status)
{
    end_at_once(status);
}
