/* Chooses the trigger that a thread runs on, from one sample to the next.
 *
 * A perf event gives any period, but costs tens of microseconds to start or to replace. So the
 * timer stands in wherever that would not pay: in a young thread or child, which may end at once;
 * in a thread that keeps blocking signals; and in a long pause. It also takes over where short MPI
 * calls may hide kernel time: its signal comes as the system call returns, inside the right call.
 */
#ifndef HPCPROF_RUNTIME_PACE_H
#define HPCPROF_RUNTIME_PACE_H

#include "src/runtime/sources/sampler/trigger.h"

struct pace {
    struct trigger trigger;
    pid_t tid;
    uint64_t planned_ns; /* the plan's period when the perf event was made */
    unsigned samples;    /* since then */
    /* Before a perf event is tried: in a young thread, after an unblocking, or after a refusal. */
    unsigned timer_samples_left;
    unsigned signals_in_pause, unblockings;
    uint64_t kernel_ns; /* lately, among MPI calls */
    uint64_t random;
};

/* All are for the calling thread, with all signals blocked. These two are false if no trigger runs.
 */
bool pace_start(struct pace *pace, pid_t tid, bool is_blocked);
bool pace_unblock(struct pace *pace);

/* Each returns whether the trigger has changed. */
bool pace_after_signal(struct pace *pace, uint64_t elapsed_ns);
bool pace_after_resume(struct pace *pace);

/* Kernel time that a perf event could not place, or that the timer found among MPI calls. */
void pace_see_kernel_time(struct pace *pace, uint64_t ns);
bool pace_wants_ticks(const struct pace *pace);

/* Whether a resume would change it. Needs no signal blocked. */
bool pace_is_behind(const struct pace *pace);

#endif
