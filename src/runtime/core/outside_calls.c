#include "src/runtime/core/outside_calls.h"

#include <errno.h>

#include "src/runtime/core/activity.h"

/* What MPI, a runtime of threads or the profiler calls is already counted as theirs. A signal
 * handler that has interrupted us with a lock held must not ask for one. */
static bool is_programs_own_call(const struct thread *thread)
{
    return !thread->call_frame && !thread->wait_label && !thread->in_profiler && !locks_held;
}

void outside_call_begins(const struct outside_call *call)
{
    struct thread *thread = thread_if_attached();
    if (!thread)
        return;
    thread_hold_outside_calls(thread);
    if (thread->outside_depth > 1 || !is_programs_own_call(thread))
        return;
    int saved_errno = errno;
    thread->outside_function = call->function;
    if (call->function->traits & OUTSIDE_IDLES)
        activity_wait_begins(thread, WAIT_ASLEEP);
    TELL_SOURCES(outside_call_begins, thread, call);
    errno = saved_errno;
}

void outside_call_ends(uint64_t bytes)
{
    struct thread *thread = thread_if_attached();
    /* At depth 0 the thread has attached, or been forked, inside the call. */
    if (!thread || thread->outside_depth == 0)
        return;
    const struct outside_function *function = thread->outside_function;
    if (thread->outside_depth == 1 && function) {
        int saved_errno = errno;
        thread->outside_function = NULL;
        TELL_SOURCES(outside_call_ends, thread, bytes);
        if (function->traits & OUTSIDE_IDLES)
            activity_wait_ends(thread, WAIT_ASLEEP);
        errno = saved_errno;
    }
    thread_release_outside_calls(thread);
}
