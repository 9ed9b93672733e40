/* Follows the program's signal masks. A sample that stayed pending behind one would break a later
 * ppoll or sigwait, so no trigger runs while the signal is blocked. */
#ifndef HPCPROF_RUNTIME_BLOCKING_H
#define HPCPROF_RUNTIME_BLOCKING_H

#include "src/runtime/base/kernel.h"

/* Finds the C library's functions now, since a handler must not call the loader. */
void blocking_start(void);

/* For a mask that the calling thread is about to have. */
void blocking_follow_mask(kernel_mask mask);

/* Whether the calling thread's program blocks the signal; true as well if it is not sampled. */
bool blocking_is_in_force(void);

#endif
