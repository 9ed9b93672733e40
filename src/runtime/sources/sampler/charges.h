/* The account of a thread's CPU time. All of it up to the thread's mark has been charged to some
 * call path, or excused. A sample charges its own period (handler.h). A perf event does not fire in
 * the kernel, so whole periods that pass without one were spent there, and are charged to the MPI
 * call or the region that was open (silences.h). All functions that take a thread are for the
 * calling one. */
#ifndef HPCPROF_RUNTIME_CHARGES_H
#define HPCPROF_RUNTIME_CHARGES_H

#include "src/runtime/sources/sampler/sampler.h"

/* What is rightly in no call path: samples that were dropped, and the sampler's own time. */
extern struct excused {
    uint64_t samples, cpu_ns;
} charges_excused __attribute__((visibility("hidden")));

/* Whether time in that region counts now. */
bool charges_are_collected(const struct region *region);

/* Whether the trigger stays silent in the kernel, so that its silence measures kernel time. */
bool charges_infer_kernel_time(const struct sampler *sampler);

uint64_t charges_period_ns(const struct sampler *sampler);

/* A sample may come this late without having been missed. */
uint64_t charges_slack_ns(const struct sampler *sampler);

/* Moves the mark to that CPU time, or to now. */
void charges_mark(struct thread *thread, uint64_t cpu_ns);
void charges_mark_now(struct thread *thread);

/* Sets the thread's alarm to when the next sample would be overdue. */
void charges_expect_sample(struct thread *thread, uint64_t cpu_ns_since_mark);

/* These charge time since the mark that has brought no sample. The first is for a known path, in
 * the open region; if that is NULL, it does as the second. The second is for time of which only the
 * kind is known. The third is for kernel time outside MPI calls. */
void charges_add_to_path(struct thread *thread, uint64_t ns, const struct call_node *path,
                         const char *label);
void charges_add_to_label(struct thread *thread, uint64_t ns, const char *label);
void charges_add_kernel_time(struct thread *thread, uint64_t silent_ns);

/* Changes to the trigger that the pace asks for, and leaves the time that this takes behind. */
void charges_catch_up(struct thread *thread);

#endif
