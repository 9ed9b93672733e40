#include "src/runtime/assembly/output/region_rows.h"

#include "src/runtime/base/names.h"
#include "src/runtime/core/markers/overlaps.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/threads.h"

static enum region_kind kind_of(const struct region *region)
{
    if (region_marker(region) == MARKER_OVERLAPPED)
        return REGION_OVERLAPPED;
    return region->parent ? REGION_NESTED : REGION_ROOT;
}

static void describe(const struct thread_part *part, const struct region *region,
                     struct region_row *row)
{
    row->thread = snapshot_row_count(part->snapshot, SECTION_THREADS);
    row->parent = region->parent ? part_region_row(part, region->parent) : part->root_row;
    row->kind = kind_of(region);
    row->domain = name_text(region_domain(region));
    row->name = name_text(region_name(region));
}

static void add_calls(const struct region *region, struct region_row *row)
{
    enum { CLOCK_READS_PER_INSTANCE = 3 }; /* two, and about as much again as one for the rest */
    if (region->muted && row->kind == REGION_NESTED)
        return;
    row->calls += PEEK(region->calls);
    bool began_in_pause = PEEK(region->instance) & INSTANCE_UNCOUNTED;
    if (began_in_pause && clock_now() > PEEK(region->opened_at))
        row->calls++;
    bool latest_thread_entered = row->calls > PEEK(region->calls_at_hand_over);
    row->threads = PEEK(region->earlier_threads) + (latest_thread_entered ? 1 : 0);
    row->overhead_ns = clock_to_ns(row->calls * CLOCK_READS_PER_INSTANCE * clock_read_cost());
}

/* A region's own time is its whole time less its children's, and counts unless it is muted. Its
 * collected time is that, plus its children's collected time.
 *
 * Children come first in the list, and leave those two sums in their parent's row, in ticks: their
 * whole time in `self_ns`, and their collected time in `time_ns`. An overlapped region has no
 * children; its row holds its open intervals instead. */
static void add_times(const struct region *region, struct region_row *rows)
{
    struct region_row *row = &rows[region->number];
    uint64_t whole = region_ticks(region), own, collected;
    if (row->kind == REGION_OVERLAPPED) {
        own = collected = whole + row->time_ns;
    } else {
        uint64_t childrens_whole = row->self_ns, childrens_collected = row->time_ns;
        own = region->muted ? 0 : difference(whole, childrens_whole);
        collected = own + childrens_collected;
    }
    if (row->kind == REGION_NESTED) {
        rows[region->parent->number].self_ns += whole;
        rows[region->parent->number].time_ns += collected;
    }
    row->self_ns = clock_to_ns(own);
    row->time_ns = clock_to_ns(collected);
    row->overlapped_mpi_ns =
        clock_sum_to_ns(row->overlapped_mpi_ns + PEEK(region->overlapped_mpi_ticks));
}

/* The main thread's root is the measured span. Outside its regions and MPI calls another thread may
 * well be idle, so that time is left out. */
static void settle_root(const struct thread *thread, struct region_row *root, uint64_t root_mpi_ns)
{
    if (thread == threads_main()) {
        struct span_ticks span = span_collected(thread);
        root->time_ns = clock_to_ns(span.collected);
        root->self_ns = clock_to_ns(span.outside_regions);
    } else {
        uint64_t in_regions_ns = difference(root->time_ns, root->self_ns);
        root->time_ns = in_regions_ns + root_mpi_ns;
        root->self_ns = root_mpi_ns;
    }
}

void region_rows_add(const struct thread_part *part, uint64_t root_mpi_ns)
{
    size_t count = part->regions->number + 1;
    struct region_row *rows = snapshot_add_blank_rows(part->snapshot, SECTION_REGIONS, count);
    if (!rows)
        return;
    uintptr_t *identities = snapshot_identities(part->snapshot, SECTION_REGIONS);
    overlaps_add_open(part->thread, rows, count);
    for (const struct region *region = part->regions; region; region = region->next) {
        describe(part, region, &rows[region->number]);
        add_calls(region, &rows[region->number]);
        add_times(region, rows);
        identities[part_region_row(part, region)] = (uintptr_t)region;
    }
    settle_root(part->thread, &rows[0], root_mpi_ns);
}
