/* Divides a thread's CPU time among call paths. A sample weighs its own period; time for which none
 * came was spent in the kernel, and goes to the MPI call or the region that was open. All functions
 * are for the calling thread. */
#ifndef HPCPROF_RUNTIME_CHARGES_H
#define HPCPROF_RUNTIME_CHARGES_H

#include "src/runtime/sources/sampler/pace.h"
#include "src/runtime/sources/sampler/stacks.h"

struct sampler {
    struct pace pace;
    bool blocked;
    bool was_slow; /* the last handler ran into the next period */
    /* At the last sample or settlement. */
    uint64_t cpu_ns, word, collected_at, mpi_ticks, user_ns, system_ns;
    const struct call_node *last_node;
    struct call_tree tree;
    struct unwinder unwinder;
    ucontext_t end_of_call;
};

/* What is rightly in no call path: samples that were dropped, and the sampler's own time. */
extern struct excused {
    uint64_t samples, cpu_ns;
} charges_excused __attribute__((visibility("hidden")));

/* False if the signal is not the sampler's. */
bool charges_on_signal(siginfo_t *info, ucontext_t *context);

/* Charges the CPU time that has brought no sample, before the open region changes. Call it with
 * thread->in_profiler set. */
void charges_settle(struct thread *thread, uint64_t cpu_ns);

/* Likewise at the end of an MPI call that has lasted past thread->sample_due_at. */
void charges_settle_call(struct thread *thread, uint64_t call_ticks);

/* Leaves all time up to now behind. */
void charges_mark_now(struct thread *thread);

/* Charges what is left, and stops the signals. */
void charges_stop_source(struct thread *thread);

/* Changes to the source that the pace asks for. Call it aside, with the thread. */
void charges_catch_up(void *argument);

#endif
