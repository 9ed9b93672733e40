#include "src/runtime/core/thread.h"

#include <errno.h>
#include <pthread.h>

#include "src/runtime/base/aside.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/core/upcalls.h"

struct thread thread_unattached = {.attention = 1, .region = &region_none};

THREAD_LOCAL struct thread *thread_current = &thread_unattached;
THREAD_LOCAL bool thread_belongs_to_mpi;

uint64_t thread_long_call_ticks;

/* Its destructor tells us of a thread's end. */
static pthread_key_t exit_key;

uint64_t thread_usual_detail_ticks(const struct thread *thread)
{
    return thread->is_followed ? 0 : thread_long_call_ticks;
}

static void attach(void *programs_mask)
{
    struct thread *thread = threads_claim_tables();
    if (!thread)
        return;
    pthread_setspecific(exit_key, thread);
    signal_stack_attach();
    thread->alarm_at = UINT64_MAX;
    TELL_SOURCES(thread_starts, thread, *(kernel_mask *)programs_mask);
    thread->detail_ticks = thread_usual_detail_ticks(thread);
    regions_open_root(thread);
    thread_current = thread;
    if (thread->number == 0 && !threads_main())
        upcalls.first_thread_attached(thread);
}

struct thread *thread_attach_masked(kernel_mask mask)
{
    static THREAD_LOCAL bool is_attaching;
    if (thread_if_attached() || is_attaching)
        return thread_if_attached();
    int saved_errno = errno;
    is_attaching = true;
    if (process_is_profiled())
        aside_run(attach, &mask);
    is_attaching = false;
    errno = saved_errno;
    return thread_if_attached();
}

struct thread *thread_attach(void)
{
    if (LIKELY(thread_if_attached()))
        return thread_current;
    return thread_attach_masked(kernel_current_mask());
}

/* The thread may have been cancelled in the middle of anything. */
static void forget_waits(struct thread *thread)
{
    thread->waits_in_call = false;
    thread->wait_label = NULL;
    thread->outside_depth = 0;
    thread->outside_function = NULL;
}

static void detach(void *tables)
{
    struct thread *thread = tables;
    thread_enter_profiler(thread);
    TELL_SOURCES(thread_will_end, thread);
    threads_note_placement(thread);
    forget_waits(thread);
    regions_close_all(thread);
    signal_stack_detach();
    TELL_SOURCES(thread_has_ended, thread);
    POKE(thread->call_frame, 0);
    thread_current = &thread_unattached;
    thread_leave_profiler(thread);
    threads_release_tables(thread);
}

/* Our key is older than the program's, so its destructor waits a round for theirs. */
static void on_thread_exit(void *tables)
{
    static THREAD_LOCAL bool has_waited;
    if (tables != thread_current)
        return;
    if (has_waited || pthread_setspecific(exit_key, tables) != 0)
        aside_run(detach, tables);
    has_waited = true;
}

void thread_prepare_attaching(void)
{
    enum { LONG_CALL_NS = 5000 };
    thread_long_call_ticks = clock_from_ns(LONG_CALL_NS);
    pthread_key_create(&exit_key, on_thread_exit);
}

void thread_exit_abruptly(void)
{
    if (!thread_if_attached() || !owner_is_caller() || thread_current->tid != kernel_thread_id())
        return;
    threads_expect_no_exit();
    aside_run(detach, thread_current);
}

/* A call that was open at the fork still holds the parent's tables, and returns in the child too.
 */
void thread_forget_in_child(void)
{
    if (thread_if_attached())
        thread_current->is_followed = false;
    thread_current = &thread_unattached;
}

void thread_run_as_outsider(void (*function)(void *), void *argument)
{
    struct thread *own = thread_current;
    thread_current = &thread_unattached;
    function(argument);
    thread_current = own;
}
