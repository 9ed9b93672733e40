/* Sums for each region and MPI function over at most 64 stretches of time. They come from the
 * differences between snapshots, so they cost the hot path nothing. Callers serialise all this. */
#ifndef HPCPROF_RUNTIME_SLICES_H
#define HPCPROF_RUNTIME_SLICES_H

#include "src/runtime/core/snapshot.h"

/* Forgets everything before now, the start of the measured span. The snapshot is NULL if there is
 * nothing yet. */
void slices_restart(const struct snapshot *snapshot);
void slices_forget_in_child(void);

/* When the open slice should end, since the launch. */
uint64_t slices_due(void);

/* Ends the open slice. */
void slices_cut(const struct snapshot *snapshot);

/* Adds the slices that end after `from_ns`, the open one too, to the snapshot. */
void slices_add_rows(struct snapshot *snapshot, uint64_t from_ns);

#endif
