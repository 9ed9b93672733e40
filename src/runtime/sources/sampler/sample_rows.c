#include "src/runtime/sources/sampler/sample_rows.h"

#include "src/runtime/base/os_events.h"
#include "src/runtime/sources/sampler/sampler.h"

uint64_t sample_rows_pending_ns(const struct thread *thread)
{
    const struct mark *mark = &sampler_of(thread)->mark;
    pid_t tid = ACQUIRE(thread->tid);
    if (!tid)
        return 0;
    uint64_t cpu_ns = difference(os_events_cpu_ns_of(tid), PEEK(mark->cpu_ns));
    uint64_t collected_ns = clock_to_ns(difference(clock_now(), PEEK(mark->collected_at)));
    return SMALLER(cpu_ns, collected_ns);
}

/* No sample will come for what a thread has done since it blocked the signal. The caller itself has
 * just settled that, in a reading. */
static void add_unsampled(const struct thread_part *part)
{
    if (part->thread == thread_current || !PEEK(sampler_of(part->thread)->blocked))
        return;
    uint64_t ns = sample_rows_pending_ns(part->thread);
    if (ns == 0)
        return;
    size_t frame = snapshot_row_count(part->snapshot, SECTION_FRAMES);
    struct frame_row label = {.parent = frame, .label = UNSAMPLED_LABEL};
    struct sample_row sample = {.region = part->root_row, .frame = frame, .time_ns = ns};
    snapshot_add_row(part->snapshot, SECTION_FRAMES, &label, 0);
    snapshot_add_row(part->snapshot, SECTION_SAMPLES, &sample, (uintptr_t)part->thread);
}

/* Nodes get rows in the order of their numbers. Returns that of the first. */
static size_t add_frames(struct snapshot *snapshot, const struct call_node *newest)
{
    size_t first = snapshot_row_count(snapshot, SECTION_FRAMES);
    struct frame_row *rows = snapshot_add_blank_rows(snapshot, SECTION_FRAMES, newest->number + 1);
    for (const struct call_node *node = newest; rows && node; node = node->next) {
        const struct call_node *parent = node->parent ? node->parent : node;
        rows[node->number] = (struct frame_row){
            .parent = first + parent->number, ADDRESS_FIELDS(node->address), .label = node->label};
    }
    return first;
}

void sample_rows_add(const struct thread_part *part)
{
    const struct call_tree *tree = &sampler_of(part->thread)->tree;
    /* In this order, so that each cell's node is among the nodes. */
    const struct sample_cell *cells = ACQUIRE(tree->cells);
    const struct call_node *nodes = ACQUIRE(tree->nodes);
    add_unsampled(part);
    if (!nodes)
        return;
    size_t first_frame = add_frames(part->snapshot, nodes);
    for (const struct sample_cell *cell = cells; cell; cell = cell->next) {
        struct sample_row row = {.region = part_region_row(part, cell->region),
                                 .frame = first_frame + cell->node->number,
                                 .samples = PEEK(cell->weight.samples),
                                 .time_ns = PEEK(cell->weight.ns),
                                 .events = PEEK(cell->weight.events)};
        if ((row.samples || row.time_ns) && part_has_region(part, cell->region))
            snapshot_add_row(part->snapshot, SECTION_SAMPLES, &row, (uintptr_t)cell);
    }
}
