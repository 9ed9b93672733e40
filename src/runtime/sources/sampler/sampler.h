/* Samples every thread's call stack as it uses the CPU.
 *
 *   plan, pace, trigger   what interrupts a thread, and how often
 *   handler, stacks       a sample: from the signal to a call path in the call_tree
 *   charges, silences     how CPU time is divided among paths, with and without a sample
 *   blocking              the program's signal masks
 *   strangers             threads that can only be sampled from outside
 *   sample_rows, books    the record, and its check against the kernel's totals */
#ifndef HPCPROF_RUNTIME_SAMPLER_H
#define HPCPROF_RUNTIME_SAMPLER_H

#include "src/runtime/base/unwind/unwind.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/sources/sampler/call_tree.h"
#include "src/runtime/sources/sampler/pace.h"

/* The thread's clocks when its time was last accounted for, by a sample or otherwise. */
struct mark {
    uint64_t cpu_ns, word, collected_at, mpi_ticks;
    uint64_t user_ns, system_ns; /* as the kernel's ticks have found them */
};

/* What a walk of the stack needs. It is large, so it is taken at the thread's first sample. */
struct walk_memory {
    struct unwinder unwinder;
    ucontext_t end_of_call;
};

/* One thread's. */
struct sampler {
    struct pace pace;
    struct mark mark;
    bool blocked;  /* the program blocks the signal, so no trigger runs */
    bool was_slow; /* the last handler ran into the next period */
    const struct call_node *last_node;
    struct call_tree tree;
    struct walk_memory *walk; /* NULL before the first sample */
};

extern struct source sampler_source __attribute__((visibility("hidden")));

static inline bool sampler_is_on(void)
{
    return source_takes_part(&sampler_source);
}

/* For a thread that has tables, while the sampler is on. */
static inline struct sampler *sampler_of(const struct thread *thread)
{
    return source_thread_state(&sampler_source, thread);
}

/* The calling thread's, or NULL if it is not sampled. */
static inline struct sampler *sampler_of_caller(void)
{
    return sampler_is_on() && thread_if_attached() ? sampler_of(thread_current) : NULL;
}

#endif
