/* Samples every thread's call stack as it uses the CPU. */
#ifndef HPCPROF_RUNTIME_SAMPLER_H
#define HPCPROF_RUNTIME_SAMPLER_H

#include "src/format/record.h"
#include "src/runtime/sources/sampler/call_tree.h"

struct thread;

/* Chooses how to sample, or notes why it cannot be done. */
void sampler_start(void);
void sampler_start_in_child(void);
bool sampler_is_on(void);

/* These are for the calling thread, with all signals blocked; `is_blocked` says whether the program
 * blocks the sampler's. */
void sampler_attach(struct thread *thread, bool is_blocked);
void sampler_detach(struct thread *thread);

/* A blocked signal would stay pending and break a later ppoll or sigwait, so none is sent. */
void sampler_set_blocked(struct thread *thread, bool blocked);
bool sampler_is_blocked(const struct thread *thread);

/* For a pending SAMPLE_SIGNAL: removes it and returns true, unless it is the program's. */
bool sampler_take_back_signal(struct thread *thread);

/* Drops what was sampled outside regions so far, and starts again at the shortest period. */
void sampler_restart(struct thread *thread);

/* After a resume: brings the calling thread's source back to speed. Others' follow by themselves.
 */
void sampler_wake(void);

/* Ends sampling outside named regions. */
void sampler_end_span(void);

/* Whether a sample in that region counts now. */
bool sampler_collects(const struct region *region);

/* The tree of a thread that is sampled from outside, made on first use; NULL if memory ran out. */
struct call_tree *sampler_tree_to_fill(struct thread *thread);

/* The rest is for the snapshot, on any thread. */
void sampler_describe(struct process_row *row);

/* NULL if the thread was never sampled. */
const struct call_tree *sampler_tree(const struct thread *thread);

/* CPU time since the thread's last sample, if it is not being sampled. */
uint64_t sampler_unsampled_ns(const struct thread *thread);

/* CPU time that is rightly in no sample: the sampler's own, and what the next samples will hold. */
uint64_t sampler_excused_ns(void);

#endif
