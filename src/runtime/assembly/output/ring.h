/* --ring-buffer: a snapshot is kept after each tenth of the window, and a record is the present
 * less the one nearest to a window ago (src/format/subtraction.h). The window is of collected time,
 * so it does not move in a pause. Callers serialise all this. */
#ifndef HPCPROF_RUNTIME_RING_H
#define HPCPROF_RUNTIME_RING_H

#include "src/runtime/core/snapshot.h"
#include "src/runtime/core/storage/ring_steps.h"

/* Forgets everything before now, the start of the measured span. */
void ring_restart(void);
void ring_forget_in_child(void);

/* When the next snapshot should be kept, since the launch. */
uint64_t ring_due(void);

void ring_keep(const struct snapshot *snapshot);

/* Where the window starts, since the launch; 0 while it still holds the whole run. */
uint64_t ring_window_start(void);

/* Takes what came before the window out of the snapshot. */
void ring_subtract(struct snapshot *snapshot);

#endif
