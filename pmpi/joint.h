/* Blocking calls that all members make together, though they are no collective communication:
 * constructors of communicators, and calls on windows and files. Their waits are found like a
 * collective's, but traces show them as plain calls.
 *
 * One that fails is numbered too: a full disk may strike one rank alone, and the members must go
 * on counting alike. */
#ifndef HPCPROF_PMPI_JOINT_H
#define HPCPROF_PMPI_JOINT_H

#include "pmpi/observe.h"

/* Starts the call, and returns its `paused_arrival`. */
uint64_t joint_start(struct call *call);

/* For a call that moves no bytes. */
void joint_stop_and_count(struct call *call);

/* For a call that makes something from `parent`. */
void joint_observe_parent(const struct call *call, MPI_Comm parent, int result,
                          enum pattern pattern, uint64_t paused_arrival);

/* For a call on a window or file. `members` is NULL or has no number if its creation was unseen. */
void joint_observe(const struct call *call, struct members *members, uint64_t paused_arrival);

#endif
