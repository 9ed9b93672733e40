/* One thread's part of a snapshot. The heads of its lists are read first, in an order such that
 * whatever a row refers to is in the part too. */
#ifndef HPCPROF_RUNTIME_THREAD_PART_H
#define HPCPROF_RUNTIME_THREAD_PART_H

#include "src/runtime/core/regions.h"
#include "src/runtime/core/sites.h"
#include "src/runtime/core/snapshot.h"
#include "src/runtime/sources/sampler/call_tree.h"

struct part {
    struct snapshot *snapshot;
    const struct thread *thread;
    enum snapshot_extent extent;
    uint64_t rank;
    const struct site *open_site;
    uint64_t open_since;
    const struct region *open_region;
    const struct site *sites;
    const struct sample_cell *cells;
    const struct call_node *nodes;
    const struct region *regions;
    size_t first_region;
    uint64_t root_mpi_ns;
};

static inline uint64_t part_region_row(const struct part *part, const struct region *region)
{
    return part->first_region + region->number;
}

static inline uint64_t module_row_of(struct code_address address)
{
    return address.module ? address.module->number : 0;
}

/* The site of the call that the thread is in, or NULL. */
static inline const struct site *site_being_called(const struct thread *thread)
{
    return ACQUIRE(thread->call_frame) ? PEEK(thread->call_site) : NULL;
}

/* In this order. */
void part_add_calls(struct part *part);
void part_add_regions(struct part *part);

void part_add_position(const struct part *part);
void part_add_counts(const struct part *part);
void part_add_samples(const struct part *part);

#endif
