/* Makes a record smaller when it would pass --data-limit. */
#ifndef HPCPROF_RUNTIME_SHRINK_H
#define HPCPROF_RUNTIME_SHRINK_H

#include "src/runtime/core/snapshot.h"

/* Each step takes more: first the later time slices, then keys that hold less than a growing share
 * of the time, which fold into (other) so that totals stay exact. False past the last step. */
bool shrink(struct snapshot *snapshot, unsigned step);

#endif
