/* Threads that we did not see start: the MPI library's, the C library's own, and those made by
 * clone. They may block all signals or have no thread-local storage, so nothing of ours runs on
 * them. The kernel stores where they were, and that is charged without callers to one row. */
#ifndef HPCPROF_RUNTIME_STRANGERS_H
#define HPCPROF_RUNTIME_STRANGERS_H

#include "src/common/base.h"

#define STRANGERS_NAME "(other threads)"

/* Looks for new ones, and charges what they have done since the last call. Call it with all signals
 * blocked. */
void strangers_survey(void);

void strangers_forget_in_child(void);

#endif
