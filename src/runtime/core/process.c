#include "src/runtime/core/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/text.h"
#include "src/format/schedule.h"
#include "src/runtime/assembly/endings.h"
#include "src/runtime/assembly/interpose.h"
#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/lineage.h"
#include "src/runtime/base/modules.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/base/signals/actions.h"
#include "src/runtime/base/signals/masks.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/filter.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/sources/sampler/books.h"
#include "src/runtime/sources/sampler/sampler.h"
#include "src/runtime/sources/sampler/strangers.h"
#include "src/runtime/sources/waits/instances.h"

/* A process that has used less leaves no record of its own. */
#define NOTABLE_CPU_NS (5 * NS_PER_SECOND / 1000)

struct settings settings;

typedef uint64_t __attribute__((may_alias)) aliasing_word;

static bool profiled, is_minor, has_counters, has_joined_mpi;
static struct thread *main_thread;
static struct process_row facts;
static enum process_end expected_end;
static uint64_t mpi_init_started_ns, cpu_before_edge_ns;

/* The kernel's totals run on across an exec. */
static uint64_t earlier_cpu_ns, earlier_children_cpu_ns;

/* The keeper can be given up on, if the file system hangs. */
static void on_fatal_signal(pid_t sender)
{
    if (sender && (uint64_t)sender == facts.parent_pid && process_is_caller())
        process_set_flag(PROCESS_ENDED_BY_PARENT);
    if (process_is_caller() && !process_has_ended() && !keeper_write_last())
        process_end(ENDED_SIGNAL);
}

static bool links_mpi(void)
{
    bool is_found = dlsym(RTLD_NEXT, "PMPI_Init") != NULL;
    dlerror();
    return is_found;
}

static bool starts_as_minor(void)
{
    if (host_is_script_runner())
        return true;
    if (facts.flags & (PROCESS_LAUNCHED | PROCESS_SPAWNED) || settings.events ||
        keeper_has_timers())
        return false;
    return lineage.parent == PARENT_PROGRAM || host_is_system_tool();
}

static void describe_start(void)
{
    host_describe_process(&facts);
    facts.launched_ns = launch_time_epoch();
    facts.flags |= (settings.trace ? PROCESS_TRACED : 0) |
                   (settings.repeat ? PROCESS_REPEATED : 0) |
                   (settings.collect >= COLLECT_THREADING ? PROCESS_WATCHED_LOCKS : 0) |
                   (lineage.parent == PARENT_SPAWNING_RANK ? PROCESS_SPAWNED : 0) |
                   (access("/proc/self/io", R_OK) == 0 ? PROCESS_HAS_IO : 0);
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

static void start(void)
{
    checkers_start();
    interpose_start();
    lineage_start();
    if (lineage.parent == PARENT_MPI_LIBRARY || !settings_import(&settings) || !place_start(&facts))
        return;
    /* A spawned rank's host may have another monotonic clock. */
    launch_time_start(lineage.parent == PARENT_SPAWNING_RANK ? UINT64_MAX : settings.launched_ns);
    describe_start();
    is_minor = starts_as_minor();
    if (!host_is_script_runner())
        lineage_tell_parent(PARENT_PROGRAM);
    pthread_atfork(NULL, NULL, process_start_in_child);
    threads_start();
    clock_start();
    polling_start();
    instances_start();
    has_counters = !is_minor;
    if (has_counters)
        counters_start();
    endings_start();
    masks_start();
    actions_start(on_fatal_signal);
    sampler_start();
    hold_from_start();
    earlier_cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    earlier_children_cpu_ns = os_events_children_cpu_ns();
    profiled = true;
}

/* Not pthread_once: a sanitizer's and the C library's mark their work differently, and the start
 * changes which of them we call. */
bool process_is_profiled(void)
{
    static struct lock lock;
    static bool has_started;
    static THREAD_LOCAL bool is_starting;
    if (UNLIKELY(!ACQUIRE(has_started)) && !is_starting) {
        is_starting = true;
        lock_take(&lock);
        if (!has_started)
            start();
        PUBLISH(has_started, true);
        lock_release(&lock);
    }
    return profiled;
}

bool process_is_caller(void)
{
    return profiled && (uint64_t)getpid() == facts.pid;
}

static void forget_parent(void)
{
    enum { INHERITED = PROCESS_REPEATED | PROCESS_WATCHED_LOCKS | PROCESS_HAS_IO };
    facts.parent_pid = facts.pid;
    facts.pid = (uint64_t)getpid();
    facts.started_ns = read_clock_ns(CLOCK_REALTIME);
    facts.flags = (facts.flags & INHERITED) | PROCESS_FORKED;
    facts.ended = facts.mpi_init_ns = facts.mpi_edges_cpu_ns = facts.in_step_ns = 0;
    expected_end = ENDED_NOT_YET;
    earlier_cpu_ns = earlier_children_cpu_ns = 0;
    main_thread = NULL;
    is_minor = has_counters = true;
    has_joined_mpi = false;
    events_forget_in_child();
    process_totals_forget_in_child();
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    activity_forget_in_child();
    span_forget_in_child();
    keeper_forget_in_child();
    strangers_forget_in_child();
    output_forget_in_child();
    sampler_start_in_child();
}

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
    threads_forget_in_child();
    forget_parent();
    struct thread *thread = thread_attach_masked(*(kernel_mask *)programs_mask);
    if (thread)
        reopen_regions(thread, parents->region);
}

/* What MPI forks for itself is left alone. */
void process_start_in_child(void)
{
    locks_free_all_in_child();
    signal_stack_keep_in_child();
    profiled = profiled && !thread_belongs_to_mpi && !thread_current->call_frame;
    if (profiled)
        aside_run(restart, &(kernel_mask){kernel_change_mask(SIG_BLOCK, 0)});
    else
        threads_forget_in_child();
}

bool process_is_minor(void)
{
    return PEEK(is_minor);
}

uint64_t process_cpu_ns(void)
{
    return difference(read_clock_ns(CLOCK_PROCESS_CPUTIME_ID), earlier_cpu_ns);
}

/* A shell that has only waited still knows what its children have used. */
bool process_is_notable(void)
{
    uint64_t flags = process_flags();
    return flags & (PROCESS_MPI_UNMEASURED | PROCESS_SPAWNED) ||
           (flags & (PROCESS_USED_MARKERS | PROCESS_FORKED)) == PROCESS_USED_MARKERS ||
           process_cpu_ns() >= NOTABLE_CPU_NS ||
           os_events_children_cpu_ns() >= earlier_children_cpu_ns + NOTABLE_CPU_NS;
}

void process_start_counters(void)
{
    struct thread *thread = thread_if_attached();
    if (PEEK(has_counters) || !thread)
        return;
    POKE(has_counters, true);
    if (!threads_may_be_several() && !thread->next && thread->regions == thread->root &&
        !host_is_script_runner())
        counters_start_late(thread);
}

/* Without a keeper, checkpoints come with samples, and a program that only sleeps has none. */
static bool needs_first_record(void)
{
    return facts.flags & PROCESS_LAUNCHED && !settings.repeat &&
           settings.checkpoint_interval_s != 0 && !schedule_is_staggered(process_ranks()) &&
           !links_mpi();
}

void process_thread_attached(struct thread *thread)
{
    if (thread->number > 0 || main_thread)
        return;
    PUBLISH(main_thread, thread);
    span_begin(thread);
    keeper_plan();
    if (!is_minor && keeper_is_wanted()) {
        keeper_start();
        keeper_greet_rank();
    } else if (needs_first_record()) {
        output_write();
    }
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
}

const struct thread *process_main_thread(void)
{
    return ACQUIRE(main_thread);
}

void process_say(const char *text)
{
    place_say(text);
}

void process_set_flag(enum process_flag flag)
{
    if (!(PEEK(facts.flags) & flag))
        __atomic_fetch_or(&facts.flags, flag, __ATOMIC_RELAXED);
}

/* A spawned process has a world of its own, and stays a child of the rank that spawned it. */
void process_join_mpi(void)
{
    if (__atomic_exchange_n(&has_joined_mpi, true, __ATOMIC_RELAXED))
        return;
    process_start_counters();
    books_learn_mpi();
    POKE(is_minor, false);
    if (!(process_flags() & PROCESS_SPAWNED)) {
        process_set_flag(PROCESS_USED_MPI);
        place_become_rank(&facts);
    }
    keeper_start();
}

void process_identify(struct mpi_identity identity)
{
    if (process_flags() & PROCESS_SPAWNED)
        return;
    POKE(facts.rank, (uint64_t)identity.rank);
    POKE(facts.ranks_expected, (uint64_t)identity.size);
    PUBLISH(facts.mpi_library, strdup(identity.library));
}

void process_enter_mpi_init(void)
{
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    cpu_before_edge_ns = process_cpu_ns();
    process_join_mpi();
    lineage_tell_parent(PARENT_MPI_LIBRARY);
    mpi_init_started_ns = read_clock_ns(CLOCK_MONOTONIC);
}

void process_leave_mpi_init(bool succeeded)
{
    lineage_tell_parent(PARENT_PROGRAM);
    if (succeeded) {
        POKE(facts.mpi_init_ns, read_clock_ns(CLOCK_MONOTONIC) - mpi_init_started_ns);
        POKE(facts.mpi_edges_cpu_ns, process_cpu_ns() - cpu_before_edge_ns);
        PUBLISH(main_thread, thread_current);
        static char cpus[1024];
        PUBLISH(facts.cpus, host_allowed_cpus(0, cpus, sizeof cpus));
        span_begin(thread_current);
    }
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
    keeper_greet_rank();
}

static void end_span(void)
{
    if (threads_may_be_several())
        strangers_survey();
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    span_end(main_thread);
    filter_note_unused();
}

static void finalize(void *unused)
{
    end_span();
    process_set_flag(PROCESS_FINALIZED);
    output_write();
}

/* The record is written before the call: it can hang, and a launcher kills every rank as soon as
 * one of them exits with an error. */
void process_enter_mpi_finalize(void)
{
    cpu_before_edge_ns = process_cpu_ns();
    aside_run(finalize, NULL);
}

void process_leave_mpi_finalize(void)
{
    BUMP(facts.mpi_edges_cpu_ns, process_cpu_ns() - cpu_before_edge_ns);
    if (!PEEK(facts.ended))
        switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
}

static void note_static_mpi(void)
{
    if (has_joined_mpi || is_minor || facts.flags & PROCESS_MPI_UNMEASURED ||
        !place_has_launcher() || !module_executable_contains("MPI_Init_thread") ||
        !module_executable_contains("PMI"))
        return;
    static const char text[] = "MPI is linked statically into the program, so its calls and the "
                               "efficiencies were not measured.";
    process_set_flag(PROCESS_MPI_UNMEASURED);
    note_add(text);
    process_say(text);
}

static void write_last(void *unused)
{
    end_span();
    note_static_mpi();
    output_write();
}

/* An exit is the program's own decision only if its own code has made it. */
static enum process_end true_end(enum process_end how)
{
    if (how != ENDED_EXIT || process_flags() & PROCESS_FINALIZED)
        return how;
    return thread_belongs_to_mpi ? ENDED_KILLED : thread_current->call_frame ? ENDED_ABORT : how;
}

void process_end(enum process_end how)
{
    uint64_t not_yet = ENDED_NOT_YET;
    if (process_is_caller() &&
        __atomic_compare_exchange_n(&facts.ended, &not_yet, true_end(how), false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED) &&
        (!is_minor || process_flags() & PROCESS_LAUNCHED || process_is_notable()))
        aside_run(write_last, NULL);
}

void process_expect_end(enum process_end how)
{
    if (!process_is_caller() || how == PEEK(expected_end))
        return;
    POKE(expected_end, how);
    if (process_flags() & PROCESS_LAUNCHED || process_is_notable())
        output_write();
}

bool process_has_ended(void)
{
    return PEEK(facts.ended) != ENDED_NOT_YET;
}

enum process_end process_ending(void)
{
    return process_has_ended() ? PEEK(facts.ended) : PEEK(expected_end);
}

bool process_is_being_replaced(void)
{
    return process_ending() == ENDED_EXEC;
}

uint64_t process_flags(void)
{
    return PEEK(facts.flags);
}

uint64_t process_rank(void)
{
    return PEEK(facts.rank);
}

uint64_t process_ranks(void)
{
    return LARGER(PEEK(facts.ranks_expected), 1);
}

uint64_t process_identity(void)
{
    return process_row_identity(&facts);
}

void process_note_in_step(void)
{
    if (!PEEK(facts.in_step_ns))
        POKE(facts.in_step_ns, launch_time_now());
}

void process_describe(struct process_row *row)
{
    for (size_t i = 0; i < sizeof facts / sizeof(uint64_t); i++)
        memcpy((char *)row + i * sizeof(uint64_t),
               &(uint64_t){ACQUIRE(((const aliasing_word *)&facts)[i])}, sizeof(uint64_t));
    row->ended = process_ending();
    row->written_ns = launch_time_epoch() + launch_time_now();
    row->span_start_ns = span_start_ns();
    row->elapsed_ns = clock_to_ns(span_elapsed());
    row->cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    row->children_cpu_ns = os_events_children_cpu_ns();
    row->peak_rss_bytes = host_peak_rss();
    row->cpu_model = host_cpu_model();
    row->flags |= switch_process_flags() | (filter_is_on() ? PROCESS_LEFT_OUT_TIME : 0);
    uint64_t totals[PROCESS_TOTALS];
    process_totals_read(totals);
    row->bytes_read = totals[TOTAL_BYTES_READ];
    row->bytes_written = totals[TOTAL_BYTES_WRITTEN];
    sampler_describe(row);
    keeper_describe(row);
}

__attribute__((constructor)) static void on_load(void)
{
    thread_attach();
}

static void on_exit_done(int status, void *unused)
{
    process_end(ENDED_EXIT);
}

/* The destructors of the program's libraries come after ours, and a new handler after them. */
__attribute__((destructor)) static void on_unload(void)
{
    if (checkers.sanitizer || on_exit(on_exit_done, NULL) != 0)
        process_end(ENDED_EXIT);
}
