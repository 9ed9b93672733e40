/* The background thread that writes checkpoints, runs the timers and looks for commands. It starts
 * only when needed: a second thread makes a serial program's mutexes dearer, and Python warn at
 * each fork. Until then a thread that has just been sampled does its duties. */
#ifndef HPCPROF_RUNTIME_KEEPER_H
#define HPCPROF_RUNTIME_KEEPER_H

#include <sys/types.h>

#include "src/format/record.h"

/* Whether the options ask for something by the wall clock. */
bool keeper_has_timers(void);

/* Whether it is needed from the start. */
bool keeper_is_wanted(void);

/* Sets the times of the first duties. */
void keeper_plan(void);

/* Starts it unless it runs already. Keeps errno. */
void keeper_start(void);

/* Returns whether it was running. */
bool keeper_stop(void);

void keeper_forget_in_child(void);

/* From the sampler's signal handler: does any duty that is due, and returns whether there was one.
 */
bool keeper_stand_in(void);

/* Has it write a first checkpoint, now that the rank is known. */
void keeper_greet_rank(void);

bool keeper_is_running(void);

/* Both are 0 if it is not. */
pid_t keeper_thread_id(void);
uint64_t keeper_cpu_ns(void);

/* From a signal handler: has the keeper write the last record, and waits a bounded time for it.
 * False if there is no keeper. */
bool keeper_write_last(void);

void keeper_describe(struct process_row *row);

#endif
