/* Copies the live tables into a snapshot, with open regions and calls charged up to now. Any thread
 * may do it while the others run on; it waits for none of them and never calls malloc. */
#ifndef HPCPROF_RUNTIME_CAPTURE_H
#define HPCPROF_RUNTIME_CAPTURE_H

#include "src/runtime/core/snapshot.h"

enum capture_extent {
    CAPTURE_TIMES, /* threads, regions, sites and calls: all that time slices need */
    CAPTURE_ALL,
};

/* Reuses the snapshot's memory. False if memory ran out. */
bool capture(struct snapshot *snapshot, enum capture_extent extent);

#endif
