/* A thread's regions, counts and samples, as rows. */
#include "src/runtime/base/names.h"
#include "src/runtime/core/markers/overlaps.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/span.h"
#include "src/runtime/core/thread_part.h"
#include "src/runtime/sources/sampler/sampler.h"

static void describe_region(const struct part *part, const struct region *region,
                            struct region_row *row)
{
    enum { CLOCK_READS_PER_INSTANCE = 3 }; /* two, and about as much again as one for the rest */
    bool overlapped = region_marker(region) == MARKER_OVERLAPPED;
    uint64_t calls = PEEK(region->calls);
    row->thread = snapshot_row_count(part->snapshot, SECTION_THREADS);
    row->parent = part->first_region + (region->parent ? region->parent->number : 0);
    row->kind = overlapped ? REGION_OVERLAPPED : region->parent ? REGION_NESTED : REGION_ROOT;
    row->domain = name_text(region_domain(region));
    row->name = name_text(region_name(region));
    row->overlapped_mpi_ns += PEEK(region->overlapped_mpi_ticks);
    calls += PEEK(region->instance) & INSTANCE_UNCOUNTED && clock_now() > PEEK(region->opened_at);
    if (region->muted && region->parent && !overlapped)
        return;
    row->calls += calls;
    row->threads = PEEK(region->earlier_threads) + (row->calls > PEEK(region->calls_at_hand_over));
    row->overhead_ns = clock_to_ns(row->calls * CLOCK_READS_PER_INSTANCE * clock_read_cost() +
                                   counters_overhead(region));
}

/* Children come first in the list. Until its turn a row gathers, in ticks, its children's
 * collected time in time_ns and their whole time in self_ns. */
static void add_region_times(const struct region *region, struct region_row *rows)
{
    struct region_row *row = &rows[region->number];
    uint64_t whole = region_ticks(region);
    if (row->kind == REGION_OVERLAPPED) {
        row->self_ns = row->time_ns += whole;
    } else {
        row->self_ns = region->muted ? 0 : difference(whole, row->self_ns);
        row->time_ns += row->self_ns;
    }
    if (row->kind == REGION_NESTED) {
        rows[region->parent->number].self_ns += whole;
        rows[region->parent->number].time_ns += row->time_ns;
    }
    row->time_ns = clock_to_ns(row->time_ns);
    row->self_ns = clock_to_ns(row->self_ns);
    row->overlapped_mpi_ns = clock_sum_to_ns(row->overlapped_mpi_ns);
}

/* Outside its regions and MPI calls another thread may well be idle, so that time is left out. */
static void settle_root(const struct part *part, struct region_row *root)
{
    if (part->thread == process_main_thread()) {
        struct span_ticks span = span_collected(part->thread);
        root->time_ns = clock_to_ns(span.collected);
        root->self_ns = clock_to_ns(span.outside_regions);
    } else {
        root->time_ns = difference(root->time_ns, root->self_ns) + part->root_mpi_ns;
        root->self_ns = part->root_mpi_ns;
    }
}

void part_add_regions(struct part *part)
{
    size_t count = part->regions->number + 1;
    struct region_row *rows = snapshot_add_blank_rows(part->snapshot, SECTION_REGIONS, count);
    if (!rows)
        return;
    overlaps_add_open(part->thread, rows, count);
    for (const struct region *region = part->regions; region; region = region->next) {
        describe_region(part, region, &rows[region->number]);
        add_region_times(region, rows);
        snapshot_identities(part->snapshot, SECTION_REGIONS)[part_region_row(part, region)] =
            (uintptr_t)region;
    }
    settle_root(part, rows);
}

void part_add_counts(const struct part *part)
{
    struct counts totals, counts;
    counters_of_thread(part->thread, &totals);
    for (const struct region *region = part->regions; region; region = region->next) {
        if (!counters_of_region(region, &totals, &counts))
            continue;
        for (size_t event = 0; event < event_count; event++)
            if (event_is_shown(event) && !event_why_missing(event))
                snapshot_add_row(part->snapshot, SECTION_COUNTS,
                                 &(struct count_row){part_region_row(part, region), event,
                                                     counts.values[event],
                                                     !(counts.inexact & EVENT_BIT(event))},
                                 (uintptr_t)&region->counters.counts[event]);
    }
}

static void add_unsampled(const struct part *part)
{
    uint64_t ns = sampler_unsampled_ns(part->thread),
             frame = snapshot_row_count(part->snapshot, SECTION_FRAMES);
    if (!ns)
        return;
    snapshot_add_row(part->snapshot, SECTION_FRAMES,
                     &(struct frame_row){.parent = frame, .label = UNSAMPLED_LABEL}, 0);
    snapshot_add_row(part->snapshot, SECTION_SAMPLES,
                     &(struct sample_row){part->first_region, frame, .time_ns = ns},
                     (uintptr_t)part->thread);
}

void part_add_samples(const struct part *part)
{
    add_unsampled(part);
    if (!part->nodes)
        return;
    size_t first = snapshot_row_count(part->snapshot, SECTION_FRAMES);
    struct frame_row *rows =
        snapshot_add_blank_rows(part->snapshot, SECTION_FRAMES, part->nodes->number + 1);
    for (const struct call_node *node = part->nodes; rows && node; node = node->next)
        rows[node->number] = (struct frame_row){
            first + (node->parent ? node->parent : node)->number, node->address.kind,
            module_row_of(node->address), node->address.offset, node->label};
    for (const struct sample_cell *cell = part->cells; cell; cell = cell->next) {
        struct sample_row row = {part_region_row(part, cell->region), first + cell->node->number,
                                 PEEK(cell->weight.samples), PEEK(cell->weight.ns),
                                 PEEK(cell->weight.events)};
        if (row.samples || row.time_ns)
            snapshot_add_row(part->snapshot, SECTION_SAMPLES, &row, (uintptr_t)cell);
    }
}
