/* Makes a snapshot's record smaller when it would pass --data-limit. Callers serialise this. */
#ifndef HPCPROF_RUNTIME_SHRINK_H
#define HPCPROF_RUNTIME_SHRINK_H

#include "src/runtime/output/snapshot.h"

/* Each step takes more, as src/format/shrink.h describes. False past the last. */
bool shrink(struct snapshot *snapshot, unsigned step);

#endif
