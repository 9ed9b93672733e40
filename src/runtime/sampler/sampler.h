/* Samples every thread's call stack as it uses the CPU. A sample weighs its own period; CPU time
 * for which none came was spent in the kernel. */
#ifndef HPCPROF_RUNTIME_SAMPLER_H
#define HPCPROF_RUNTIME_SAMPLER_H

#include "src/format/record.h"
#include "src/runtime/sampler/call_tree.h"

struct thread;

/* Chooses how to sample, or notes why it cannot be done. */
void sampler_start(void);

/* These are for the calling thread. */
void sampler_attach(struct thread *thread);
void sampler_detach(struct thread *thread);

/* Charges the CPU time that has brought no sample, before the open region changes. Call it with
 * thread->in_profiler set. */
void sampler_settle(struct thread *thread, uint64_t cpu_ns);

/* A blocked signal would stay pending and break a later ppoll or sigwait, so none is sent. */
void sampler_set_blocked(struct thread *thread, bool blocked);

/* Drops what was sampled outside regions so far, and starts again at the shortest period. */
void sampler_restart(struct thread *thread);

/* After a resume: restarts the sources that went quiet during the pause. */
void sampler_wake(void);

/* Ends sampling outside named regions. */
void sampler_end_span(void);

/* Closes the descriptors that a forked child has inherited. */
void sampler_abandon(void);

/* The rest is for the snapshot, on any thread. */
void sampler_describe(struct process_row *row);

/* NULL if the thread was never sampled. */
const struct call_tree *sampler_tree(const struct thread *thread);

/* CPU time since the thread's last sample, if it is not being sampled. */
uint64_t sampler_unsampled_ns(const struct thread *thread);

#endif
