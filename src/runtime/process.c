#include "src/runtime/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/text.h"
#include "src/runtime/base/modules.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/counters/process_totals.h"
#include "src/runtime/output/host.h"
#include "src/runtime/output/output.h"
#include "src/runtime/regions/filter.h"
#include "src/runtime/sampler/sampler.h"
#include "src/runtime/span.h"
#include "src/runtime/switch.h"
#include "src/runtime/thread.h"

struct settings settings;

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

static void start(void)
{
    if (!settings_import(&settings) || !output_start(&facts))
        return;
    host_describe_process(&facts);
    pthread_atfork(NULL, NULL, stand_down_in_child);
    threads_start();
    clock_start();
    polling_start();
    if (!host_is_script_runner()) {
        counters_start();
        sampler_start();
    }
    switch_start(settings.start_paused ? HOLD_PROGRAM : 0);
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
    switch_lift(HOLD_LIFECYCLE);
}

const struct thread *process_main_thread(void)
{
    return ACQUIRE(main_thread);
}

void process_say(const char *text)
{
    output_say(text);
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
    output_become_rank(&facts);
}

void process_identify(struct mpi_identity identity)
{
    POKE(facts.rank, (uint64_t)identity.rank);
    POKE(facts.ranks_expected, (uint64_t)identity.size);
    PUBLISH(facts.mpi_library, strdup(identity.library));
}

void process_enter_mpi_init(void)
{
    switch_hold(HOLD_LIFECYCLE);
    process_join_mpi();
    mpi_init_started_ns = read_clock_ns(CLOCK_MONOTONIC);
}

void process_leave_mpi_init(bool succeeded)
{
    if (succeeded) {
        POKE(facts.mpi_init_ns, read_clock_ns(CLOCK_MONOTONIC) - mpi_init_started_ns);
        PUBLISH(main_thread, thread_current);
        PUBLISH(facts.cpus, host_allowed_cpus());
        span_begin(thread_current);
    }
    switch_lift(HOLD_LIFECYCLE);
}

/* The record is written before the call: it can hang, and a launcher kills every rank as soon as
 * one of them exits with an error. */
void process_enter_mpi_finalize(void)
{
    switch_hold(HOLD_LIFECYCLE);
    span_end(main_thread);
    process_set_flag(PROCESS_FINALIZED);
    filter_note_unused();
    output_write();
}

void process_leave_mpi_finalize(void)
{
    if (!PEEK(facts.ended))
        switch_lift(HOLD_LIFECYCLE);
}

static void note_static_mpi(void)
{
    if (facts.flags & (PROCESS_USED_MPI | PROCESS_MPI_UNMEASURED) || !output_has_launcher() ||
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
    switch_hold(HOLD_LIFECYCLE);
    span_end(main_thread);
    filter_note_unused();
    note_static_mpi();
    output_write();
    errno = saved_errno;
}

void process_describe(struct process_row *row)
{
    struct switch_history history = switch_history();
    *row = facts;
    row->written_ns = read_clock_ns(CLOCK_REALTIME);
    row->elapsed_ns = clock_to_ns(span_elapsed());
    row->cpu_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    row->peak_rss_bytes = host_peak_rss();
    row->cpu_model = host_cpu_model();
    sampler_describe(row);
    row->pauses = history.pauses;
    row->resumes = history.resumes;
    if (history.holds_used & ~HOLD_LIFECYCLE || filter_is_on())
        row->flags |= PROCESS_LEFT_OUT_TIME;
    if (settings.start_paused && !history.resumes)
        row->flags |= PROCESS_NEVER_RESUMED;
}

__attribute__((constructor)) static void on_load(void)
{
    thread_attach();
}

__attribute__((destructor)) static void on_unload(void)
{
    process_end(ENDED_EXIT);
}
