#include "src/runtime/assembly/forks.h"

#include <unistd.h>

#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/mpi_span.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/threads.h"

static void forget_parent(void)
{
    threads_forget_in_child();
    process_become_child();
    process_totals_forget_in_child();
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    activity_forget_in_child();
    span_forget_in_child();
    mpi_span_forget_in_child();
    keeper_forget_in_child();
    output_forget_in_child();
    TELL_SOURCES(process_was_forked);
}

/* From the outermost inwards. */
static void reopen_regions(struct thread *thread, const struct region *inherited)
{
    if (!inherited || !inherited->parent)
        return;
    reopen_regions(thread, inherited->parent);
    region_begin(thread, inherited->key, inherited->id);
}

static void restart(void *programs_mask)
{
    const struct thread *parents = thread_current;
    forget_parent();
    struct thread *thread = thread_attach_masked(*(kernel_mask *)programs_mask);
    if (thread)
        reopen_regions(thread, parents->region);
}

/* What MPI forks for itself is left alone. */
void forks_start_in_child(void)
{
    locks_free_all_in_child();
    signal_stack_keep_in_child();
    bool is_mpis_own = thread_belongs_to_mpi || thread_current->call_frame;
    if (is_mpis_own || !process_is_profiled()) {
        process_stop_profiling();
        threads_forget_in_child();
        return;
    }
    kernel_mask programs_mask = kernel_current_mask();
    aside_run(restart, &programs_mask);
}

#if __GLIBC_PREREQ(2, 34)
/* A fork that runs no handlers. */
EXPORTED pid_t _Fork(void)
{
    bool was_profiled = owner_is_caller();
    pid_t child = NEXT(_Fork)();
    if (child == 0 && was_profiled)
        forks_start_in_child();
    return child;
}
#endif
