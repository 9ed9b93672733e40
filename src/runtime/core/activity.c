#include "src/runtime/core/activity.h"

#include <errno.h>

static bool is_watched;

void activity_watch(void)
{
    POKE(is_watched, true);
}

bool activity_is_watched(void)
{
    return PEEK(is_watched);
}

void activity_forget_in_child(void)
{
    is_watched = false;
}

/* What MPI, a runtime of threads or the profiler blocks on is already counted as theirs. */
static bool is_programs_own_block(const struct thread *thread)
{
    return !thread->call_frame && !thread->wait_label && !thread->in_profiler;
}

void activity_block_begins(const struct block *block)
{
    struct thread *thread = thread_if_attached();
    if (!thread)
        return;
    thread->block_depth++;
    if (thread->block_depth > 1 || !is_programs_own_block(thread))
        return;
    int saved_errno = errno;
    thread->block_is_reported = true;
    activity_wait_begins(thread, WAIT_ASLEEP);
    TELL_SOURCES(block_begins, thread, block);
    errno = saved_errno;
}

void activity_block_ends(void)
{
    struct thread *thread = thread_if_attached();
    if (!thread || thread->block_depth == 0)
        return;
    thread->block_depth--;
    if (thread->block_depth > 0 || !thread->block_is_reported)
        return;
    thread->block_is_reported = false;
    TELL_SOURCES(block_ends, thread);
    activity_wait_ends(thread, WAIT_ASLEEP);
}
