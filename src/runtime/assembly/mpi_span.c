#include "src/runtime/assembly/mpi_span.h"

#include "src/runtime/assembly/keeper.h"
#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/host.h"
#include "src/runtime/base/lineage.h"
#include "src/runtime/core/filter.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/storage/place.h"
#include "src/runtime/core/switch.h"
#include "src/runtime/core/threads.h"

static struct {
    bool has_joined;
    uint64_t init_entered_ns;
    uint64_t cpu_ns_on_entry; /* to MPI_Init or MPI_Finalize */
    char cpus[HOST_CPUS_BYTES];
} mpi;

/* A spawned process has a world of its own, and stays a child of the rank that spawned it. */
void mpi_span_join(void)
{
    if (__atomic_exchange_n(&mpi.has_joined, true, __ATOMIC_RELAXED))
        return;
    process_prove_real();
    TELL_SOURCES(process_joins_mpi);
    process_set_minor(false);
    if (!(process_flags() & PROCESS_SPAWNED)) {
        process_set_flag(PROCESS_USED_MPI);
        place_become_rank();
    }
    keeper_start();
}

bool mpi_span_has_joined(void)
{
    return PEEK(mpi.has_joined);
}

void mpi_span_identify(int rank, int size, const char *library)
{
    if (process_flags() & PROCESS_SPAWNED)
        return;
    POKE(process_facts.rank, (uint64_t)rank);
    POKE(process_facts.ranks_expected, (uint64_t)size);
    PUBLISH(process_facts.mpi_library, strdup(library));
}

void mpi_span_enter_init(void)
{
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    mpi.cpu_ns_on_entry = process_cpu_ns();
    mpi_span_join();
    lineage_tell_parent(PARENT_MPI_LIBRARY);
    mpi.init_entered_ns = read_clock_ns(CLOCK_MONOTONIC);
}

void mpi_span_leave_init(bool succeeded)
{
    lineage_tell_parent(PARENT_PROGRAM);
    if (succeeded) {
        POKE(process_facts.mpi_init_ns, read_clock_ns(CLOCK_MONOTONIC) - mpi.init_entered_ns);
        POKE(process_facts.mpi_edges_cpu_ns, process_cpu_ns() - mpi.cpu_ns_on_entry);
        threads_set_main(thread_current);
        /* MPI may have bound the process. */
        PUBLISH(process_facts.cpus, host_allowed_cpus(0, mpi.cpus, sizeof mpi.cpus));
        span_begin(thread_current, false);
        output_restart_history(false);
    }
    switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
    keeper_greet_rank();
}

void mpi_span_close(void)
{
    if (threads_may_be_several())
        TELL_SOURCES(survey);
    switch_hold(HOLD_LIFECYCLE, BY_LIFECYCLE);
    span_end(threads_main());
    filter_note_unused();
}

static void finalize(void *unused)
{
    mpi_span_close();
    process_set_flag(PROCESS_FINALIZED);
    output_write();
}

/* The record is written before the call: it can hang, and a launcher kills every rank as soon as
 * one of them exits with an error. */
void mpi_span_enter_finalize(void)
{
    mpi.cpu_ns_on_entry = process_cpu_ns();
    aside_run(finalize, NULL);
}

void mpi_span_leave_finalize(void)
{
    BUMP(process_facts.mpi_edges_cpu_ns, process_cpu_ns() - mpi.cpu_ns_on_entry);
    if (!process_has_ended())
        switch_lift(HOLD_LIFECYCLE, BY_LIFECYCLE);
}

void mpi_span_forget_in_child(void)
{
    mpi.has_joined = false;
}
