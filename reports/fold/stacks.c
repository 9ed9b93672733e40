#include "reports/fold/profile.h"

static void add_weight(struct weight *to, struct weight more)
{
    to->samples += more.samples;
    to->ns += more.ns;
    to->events += more.events;
}

static void weigh_frames(struct profile *profile)
{
    const struct record *record = profile->record;
    ARRAY_RESERVE(profile->stacks.frames, record->frames.count + 1);
    struct frame_weight *frames =
        memset(profile->stacks.frames.rows, 0, record->frames.count * sizeof *frames);
    FOR_ROWS (sample, record->samples) {
        const struct profile_region *region = &profile->regions.rows[sample->region];
        if (!region->selected || !(sample->samples || sample->time_ns))
            continue;
        add_weight(&frames[sample->frame].self,
                   (struct weight){sample->samples, sample->time_ns, sample->events});
        frames[sample->frame].thread = region->thread;
    }
    for (size_t i = record->frames.count; i-- > 0;)
        if (frames[i].thread)
            frames[record->frames.rows[i].parent].thread = frames[i].thread;
}

/* Most frames differ from a sibling only in their line. The search is cut short, since views add up
 * equal nodes anyway. */
static int32_t node_below(struct stacks *stacks, struct stack_node wanted)
{
    enum { SIBLINGS_SEARCHED = 32 };
    int32_t youngest =
        wanted.parent == NO_NODE ? NO_NODE : stacks->nodes.rows[wanted.parent].youngest_child;
    for (int32_t at = youngest, left = SIBLINGS_SEARCHED; at != NO_NODE && left-- > 0;
         at = stacks->nodes.rows[at].elder_sibling) {
        const struct stack_node *node = &stacks->nodes.rows[at];
        if (node->code->function == wanted.code->function && node->module == wanted.module &&
            (!stacks->by_line || node->code == wanted.code))
            return at;
    }
    wanted.youngest_child = NO_NODE;
    wanted.elder_sibling = youngest;
    ARRAY_PUSH(stacks->nodes, wanted);
    if (wanted.parent != NO_NODE)
        stacks->nodes.rows[wanted.parent].youngest_child = (int32_t)stacks->nodes.count - 1;
    return (int32_t)stacks->nodes.count - 1;
}

/* A node for each function that is inlined at the frame; the innermost gets its weight. */
static void add_nodes(struct profile *profile, size_t position)
{
    struct stacks *stacks = &profile->stacks;
    const struct frame_row *row = &profile->record->frames.rows[position];
    struct frame_weight *frame = &stacks->frames.rows[position];
    const struct symbol *symbol =
        *row->label ? symbols_label(row->label)
                    : profile_symbol(profile, row->module, row->address_kind, row->offset, NULL);
    frame->node = row->parent == position ? NO_NODE : stacks->frames.rows[row->parent].node;
    for (size_t level = symbol->depth; level-- > 0;) {
        frame->node = node_below(stacks, (struct stack_node){.parent = frame->node,
                                                             .code = &symbol->frames[level],
                                                             .module = symbol->module,
                                                             .thread = frame->thread});
        if (level == 0)
            add_weight(&stacks->nodes.rows[frame->node].self, frame->self);
    }
}

static void add_up_nodes(struct stacks *stacks)
{
    for (size_t i = stacks->nodes.count; i-- > 0;) {
        struct stack_node *node = &stacks->nodes.rows[i];
        add_weight(&node->total, node->self);
        if (!node->module && starts_with(node->code->function, "MPI_"))
            node->mpi_ns = node->total.ns;
        if (node->parent != NO_NODE) {
            add_weight(&stacks->nodes.rows[node->parent].total, node->total);
            stacks->nodes.rows[node->parent].mpi_ns += node->mpi_ns;
        }
    }
}

const struct stacks *profile_stacks(struct profile *profile)
{
    struct stacks *stacks = &profile->stacks;
    bool by_line = profile->query->by == BY_LINE;
    bool is_fine_enough = stacks->by_line || !by_line;
    if (stacks->is_built && is_fine_enough)
        return stacks;
    stacks->is_built = true;
    stacks->by_line = by_line;
    stacks->nodes.count = 0;
    weigh_frames(profile);
    for (size_t i = 0; i < profile->record->frames.count; i++)
        if (stacks->frames.rows[i].thread)
            add_nodes(profile, i);
    add_up_nodes(stacks);
    return stacks;
}
