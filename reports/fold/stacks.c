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
    struct stack_node *frames =
        memset(profile->stacks.frames.rows, 0, record->frames.count * sizeof *frames);
    FOR_ROWS (sample, record->samples) {
        const struct profile_region *region = &profile->regions.rows[sample->region];
        if (!region->selected || !(sample->samples || sample->time_ns))
            continue;
        add_weight(&frames[sample->frame].self,
                   (struct weight){sample->samples, sample->time_ns, sample->events});
        frames[sample->frame].thread = region->thread;
    }
    for (size_t i = record->frames.count; i-- > 0;) {
        struct stack_node *parent = &frames[record->frames.rows[i].parent];
        add_weight(&frames[i].total, frames[i].self);
        if (parent != &frames[i] && frames[i].thread) {
            add_weight(&parent->total, frames[i].total);
            parent->thread = frames[i].thread;
        }
    }
}

static void add_nodes(struct profile *profile, size_t position)
{
    struct stacks *stacks = &profile->stacks;
    const struct frame_row *row = &profile->record->frames.rows[position];
    struct stack_node *frame = &stacks->frames.rows[position];
    struct code_frame label = {.function = *row->label ? intern(row->label) : NULL};
    const struct symbol *symbol =
        label.function ? &(struct symbol){NULL, 1, &label}
                       : profile_symbol(profile, row->module, row->address_kind, row->offset, NULL);
    int32_t parent = row->parent == position ? NO_PARENT : stacks->frames.rows[row->parent].parent;
    for (size_t level = symbol->depth; level-- > 0; parent = (int32_t)stacks->nodes.count - 1)
        ARRAY_PUSH(stacks->nodes,
                   (struct stack_node){parent, symbol->frames[level], symbol->module, frame->thread,
                                       level ? (struct weight){0} : frame->self, frame->total});
    frame->parent = parent;
}

const struct stacks *profile_stacks(struct profile *profile)
{
    struct stacks *stacks = &profile->stacks;
    if (stacks->is_built)
        return stacks;
    stacks->is_built = true;
    stacks->nodes.count = 0;
    weigh_frames(profile);
    for (size_t i = 0; i < profile->record->frames.count; i++)
        if (stacks->frames.rows[i].thread)
            add_nodes(profile, i);
    return stacks;
}
