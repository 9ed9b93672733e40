/* One thread's part of a snapshot. The thread runs on meanwhile, so its tables may come to hold
 * entries for regions that have no row in this part. Those are left for the next snapshot. */
#ifndef HPCPROF_RUNTIME_THREAD_PART_H
#define HPCPROF_RUNTIME_THREAD_PART_H

#include "src/runtime/core/regions.h"
#include "src/runtime/core/snapshot.h"

struct thread_part {
    struct snapshot *snapshot;
    const struct thread *thread;
    const struct region *regions; /* the newest that has a row */
    size_t root_row;              /* the other regions follow it, by their numbers */
};

static inline bool part_has_region(const struct thread_part *part, const struct region *region)
{
    return region->number <= part->regions->number;
}

static inline uint64_t part_region_row(const struct thread_part *part, const struct region *region)
{
    return part->root_row + region->number;
}

#endif
