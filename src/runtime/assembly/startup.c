/* The start of the runtime in a new program: at our constructor, or at the first wrapped call if
 * that comes earlier. */
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include "src/format/schedule.h"
#include "src/runtime/assembly/duties.h"
#include "src/runtime/assembly/ending.h"
#include "src/runtime/assembly/exits.h"
#include "src/runtime/assembly/forks.h"
#include "src/runtime/assembly/interpose.h"
#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/assembly/sources.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/lineage.h"
#include "src/runtime/base/signals/actions.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/threads.h"
#include "src/runtime/core/upcalls.h"

static void describe_start(void)
{
    host_describe_process(&process_facts);
    process_facts.launched_ns = launch_time_epoch();
    if (settings.repeat)
        process_set_flag(PROCESS_REPEATED);
    if (lineage.parent == PARENT_SPAWNING_RANK)
        process_set_flag(PROCESS_SPAWNED);
    if (access("/proc/self/io", R_OK) == 0)
        process_set_flag(PROCESS_HAS_IO);
}

static bool starts_as_minor(void)
{
    if (host_is_script_runner())
        return true;
    bool is_asked_for = process_flags() & (PROCESS_LAUNCHED | PROCESS_SPAWNED) || settings.events ||
                        duties_have_timers();
    return !is_asked_for && (lineage.parent == PARENT_PROGRAM || host_is_system_tool());
}

static void hold_from_start(void)
{
    if (lineage.parents_switch == SWITCH_RESUMED)
        return;
    if (settings.start_paused || lineage.parents_switch == SWITCH_PAUSED)
        switch_hold(HOLD_PROGRAM, BY_START_PAUSED);
    if (settings.resume_after_s > 0)
        switch_hold(HOLD_TIMER, BY_RESUME_AFTER);
}

static bool start(void)
{
    checkers_start();
    interpose_start();
    lineage_start();
    if (lineage.parent == PARENT_MPI_LIBRARY || !settings_import(&settings) || !place_start())
        return false;
    /* A spawned rank's host may have another monotonic clock. */
    launch_time_start(lineage.parent == PARENT_SPAWNING_RANK ? UINT64_MAX : settings.launched_ns);
    describe_start();
    process_set_minor(starts_as_minor());
    if (!host_is_script_runner())
        lineage_tell_parent(PARENT_PROGRAM);
    pthread_atfork(NULL, NULL, forks_start_in_child);
    clock_start();
    thread_prepare_attaching();
    polling_start();
    sources_start_all();
    exits_start();
    actions_start(ending_on_fatal_signal);
    hold_from_start();
    return true;
}

static bool links_mpi(void)
{
    bool is_found = dlsym(RTLD_NEXT, "PMPI_Init") != NULL;
    dlerror();
    return is_found;
}

/* Without a keeper, checkpoints come with samples, and a program that only sleeps has none. */
static bool needs_first_record(void)
{
    return process_flags() & PROCESS_LAUNCHED && !settings.repeat &&
           settings.checkpoint_interval_s != 0 && !schedule_is_staggered(process_ranks()) &&
           !links_mpi();
}

/* Collection begins here, in a forked child too. */
static void first_thread_attached(struct thread *thread)
{
    threads_set_main(thread);
    span_begin(thread, true);
    output_restart_history(true);
    duties_plan();
    if (!process_is_minor() && keeper_is_wanted()) {
        keeper_start();
        keeper_greet_rank();
    } else if (needs_first_record()) {
        output_write();
    }
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
}

const struct upcalls upcalls = {
    .start = start,
    .first_thread_attached = first_thread_attached,
    .last_thread_left = ending_on_last_thread,
    .keep_history = keeper_stand_in_for_history,
    .do_duties = keeper_stand_in,
    .describe_duties = keeper_describe,
};

__attribute__((constructor)) static void on_load(void)
{
    thread_attach();
}
