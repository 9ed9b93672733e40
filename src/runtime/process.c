#include "src/runtime/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/text.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/modules.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/counters/process_totals.h"
#include "src/runtime/keeper/keeper.h"
#include "src/runtime/output/host.h"
#include "src/runtime/output/output.h"
#include "src/runtime/output/place.h"
#include "src/runtime/regions/filter.h"
#include "src/runtime/sampler/sampler.h"
#include "src/runtime/signals.h"
#include "src/runtime/span.h"
#include "src/runtime/switch.h"
#include "src/runtime/thread.h"
#include "src/runtime/waits/instances.h"

struct settings settings;

typedef uint64_t __attribute__((may_alias)) aliasing_word;

static bool profiled;
static struct thread *main_thread;
static struct process_row facts;
static uint64_t mpi_init_started_ns;

static void stand_down_in_child(void)
{
    profiled = false;
    thread_abandon();
    sampler_abandon();
}

/* Without a keeper the handler writes the record itself, if it has our stack or the thread's own
 * under it and not a small one of the program's. */
static void on_fatal_signal(int number)
{
    stack_t stack;
    if (!process_is_caller() || process_has_ended() || keeper_write_last())
        return;
    if (sigaltstack(NULL, &stack) == 0 &&
        (!(stack.ss_flags & SS_ONSTACK) || stack.ss_sp == thread_current->handler_stack))
        process_end(ENDED_SIGNAL);
}

static void start(void)
{
    if (!settings_import(&settings) || !place_start(&facts))
        return;
    host_describe_process(&facts);
    pthread_atfork(NULL, NULL, stand_down_in_child);
    threads_start();
    clock_start();
    polling_start();
    instances_start();
    launch_time_start(settings.launched_ns);
    facts.launched_ns = launch_time_epoch();
    facts.flags |= (settings.trace ? PROCESS_TRACED : 0) |
                   (settings.repeat ? PROCESS_REPEATED : 0) |
                   (settings.collect >= COLLECT_THREADING ? PROCESS_WATCHED_LOCKS : 0) |
                   (access("/proc/self/io", R_OK) == 0 ? PROCESS_HAS_IO : 0);
    if (!host_is_script_runner()) {
        counters_start();
        sampler_start();
        signals_watch_fatal(on_fatal_signal);
    }
    if (settings.start_paused)
        switch_hold(HOLD_PROGRAM, BY_START_PAUSED);
    if (settings.resume_after_s > 0)
        switch_hold(HOLD_TIMER, BY_RESUME_AFTER);
    profiled = true;
}

bool process_is_profiled(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return profiled;
}

bool process_is_caller(void)
{
    return profiled && (uint64_t)getpid() == facts.pid;
}

void process_thread_attached(struct thread *thread)
{
    if (thread->number > 0 || main_thread)
        return;
    PUBLISH(main_thread, thread);
    span_begin(thread);
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
    if (keeper_is_wanted() && !host_is_script_runner()) {
        keeper_start();
        keeper_greet_rank();
    }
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

void process_join_mpi(void)
{
    if (PEEK(facts.flags) & PROCESS_USED_MPI)
        return;
    process_set_flag(PROCESS_USED_MPI);
    place_become_rank(&facts);
    keeper_start();
}

void process_identify(struct mpi_identity identity)
{
    POKE(facts.rank, (uint64_t)identity.rank);
    POKE(facts.ranks_expected, (uint64_t)identity.size);
    PUBLISH(facts.mpi_library, strdup(identity.library));
}

void process_enter_mpi_init(void)
{
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    process_join_mpi();
    mpi_init_started_ns = read_clock_ns(CLOCK_MONOTONIC);
}

void process_leave_mpi_init(bool succeeded)
{
    if (succeeded) {
        POKE(facts.mpi_init_ns, read_clock_ns(CLOCK_MONOTONIC) - mpi_init_started_ns);
        PUBLISH(main_thread, thread_current);
        static char cpus[1024];
        PUBLISH(facts.cpus, host_allowed_cpus(0, cpus, sizeof cpus));
        span_begin(thread_current);
    }
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
    keeper_greet_rank();
}

/* The record is written before the call: it can hang, and a launcher kills every rank as soon as
 * one of them exits with an error. */
void process_enter_mpi_finalize(void)
{
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    span_end(main_thread);
    process_set_flag(PROCESS_FINALIZED);
    filter_note_unused();
    output_write();
}

void process_leave_mpi_finalize(void)
{
    if (!PEEK(facts.ended))
        switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
}

static void note_static_mpi(void)
{
    if (facts.flags & (PROCESS_USED_MPI | PROCESS_MPI_UNMEASURED) || !place_has_launcher() ||
        !module_executable_contains("MPI_Init_thread") || !module_executable_contains("PMI"))
        return;
    static const char text[] = "MPI is linked statically into the program, so its calls and the "
                               "efficiencies were not measured.";
    process_set_flag(PROCESS_MPI_UNMEASURED);
    note_add(text);
    process_say(text);
}

void process_end(enum process_end how)
{
    uint64_t not_yet = ENDED_NOT_YET;
    if (!process_is_caller() || !__atomic_compare_exchange_n(&facts.ended, &not_yet, how, false,
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    int saved_errno = errno;
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    span_end(main_thread);
    filter_note_unused();
    note_static_mpi();
    output_write();
    errno = saved_errno;
}

bool process_has_ended(void)
{
    return PEEK(facts.ended) != ENDED_NOT_YET;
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
    row->written_ns = launch_time_epoch() + launch_time_now();
    row->span_start_ns = span_start_ns();
    row->elapsed_ns = clock_to_ns(span_elapsed());
    row->cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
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

__attribute__((destructor)) static void on_unload(void)
{
    process_end(ENDED_EXIT);
}
