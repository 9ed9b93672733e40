/* What has to be done by the clock: the timers of --resume-after and --duration, commands, time
 * slices, the ring buffer and checkpoints. The keeper does it, or a thread that stands in for it;
 * one at a time. Times are since the launch. */
#ifndef HPCPROF_RUNTIME_DUTIES_H
#define HPCPROF_RUNTIME_DUTIES_H

#include "src/common/base.h"

#define NEVER UINT64_MAX

/* Whether the options ask for something by the wall clock. */
bool duties_have_timers(void);

/* Sets the times of the first duties. */
void duties_plan(void);

/* When the next is due. Any thread may ask. */
uint64_t duties_next_at(void);

/* NEVER if there are no checkpoints. */
uint64_t duties_checkpoint_interval(uint64_t now);

/* Makes a checkpoint due at once, unless the job is so wide that ranks must not write together. */
void duties_ask_for_checkpoint(void);

/* Does those that are due. Call it aside. */
void duties_do(void);

#endif
