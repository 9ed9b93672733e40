/* The background thread that writes checkpoints, runs the timers and looks for commands. It starts
 * only when needed: a second thread makes unshare fail and a serial program's mutexes dearer. */
#ifndef HPCPROF_RUNTIME_KEEPER_H
#define HPCPROF_RUNTIME_KEEPER_H

#include "src/format/record.h"

/* Whether the options need it from the start. */
bool keeper_is_wanted(void);

/* Starts it unless it runs already. */
void keeper_start(void);

/* Has it write a first checkpoint, now that the rank is known. */
void keeper_greet_rank(void);

/* For a thread that is exiting: if only the keeper is left, it must not keep the process alive. */
void keeper_stop_if_alone(void);

bool keeper_is_running(void);

/* From a signal handler: has the keeper write the last record, and waits a bounded time for it.
 * False if there is no keeper. */
bool keeper_write_last(void);

void keeper_describe(struct process_row *row);

#endif
