/* The background thread that does the duties. It starts only when needed: a second thread makes a
 * serial program's mutexes dearer, and Python warn at each fork. Until then a thread that has just
 * been sampled stands in for it. */
#ifndef HPCPROF_RUNTIME_KEEPER_H
#define HPCPROF_RUNTIME_KEEPER_H

#include "src/format/record.h"

/* Whether it is needed from the start. */
bool keeper_is_wanted(void);

/* Starts it unless it runs already. Keeps errno. */
void keeper_start(void);

/* Returns whether it was running. */
bool keeper_stop(void);

bool keeper_is_running(void);

/* Has it write a first checkpoint, now that the rank is known. */
void keeper_greet_rank(void);

/* From a signal handler: has the keeper write the last record, and waits a bounded time for it.
 * False only if there is no keeper: a write that hangs would hang the caller too. */
bool keeper_write_last(void);

void keeper_forget_in_child(void);

/* The upcalls do_duties, keep_history and describe_duties; see upcalls.h. */
bool keeper_stand_in(void);
void keeper_stand_in_for_history(void);
void keeper_describe(struct process_row *row);

#endif
