#include "src/format/folding.h"

#include "src/format/rows.h"

/* Compared by address, since the program may have a region of the same name. */
static const char other[] = "(other)";

/* Regions, sites and frames are folded in turn, and each turn uses the arrays anew. */
struct folding {
    struct record *record;
    uint64_t threshold_ns;
    struct key_index *groups; /* the first row of each group that is folded together */
    size_t *stand_ins;        /* for each row, the one that now holds its amounts; often itself */
    uint64_t *weights;        /* for each row, in nanoseconds */
};

static void begin_turn(struct folding *folding, enum section section)
{
    size_t count = folding->record->sections[section].count;
    key_index_reset(folding->groups, count);
    for (size_t position = 0; position < count; position++) {
        folding->stand_ins[position] = position;
        folding->weights[position] = 0;
    }
}

static uint64_t weight_of_row(const struct schema *schema, const void *row)
{
    uint64_t weight = 0;
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].is_weight)
            weight += *number_at(row, column);
    return weight;
}

/* Gives each row of the table the weight of the rows that refer to it. */
static void weigh(struct folding *folding, enum section section)
{
    const struct record *record = folding->record;
    for (struct reference from = {0}; next_reference(&from, section);)
        for (size_t position = 0; position < record->sections[from.section].count; position++) {
            const void *row = row_at(record, from.section, position);
            size_t target = *number_at(row, from.column);
            folding->weights[target] += weight_of_row(&schemas[from.section], row);
        }
}

static void point_references_at_stand_ins(struct folding *folding, enum section section)
{
    const struct record *record = folding->record;
    for (struct reference from = {0}; next_reference(&from, section);)
        for (size_t position = 0; position < record->sections[from.section].count; position++) {
            uint64_t *target = number_at(row_at(record, from.section, position), from.column);
            *target = folding->stand_ins[*target];
        }
}

/* ---- Regions: a parent's light children of one kind become one (other), with all inside them. */

static void make_other_region(struct region_row *region)
{
    region->domain = NULL;
    region->name = other;
    region->threads = 1;
    region->self_ns = region->time_ns;
    region->overhead_ns = 0;
}

static bool region_was_folded(const struct folding *folding, size_t position)
{
    return folding->record->regions.rows[position].name == other ||
           folding->stand_ins[position] != position;
}

static uint64_t sibling_group(const struct region_row *region)
{
    enum { REGION_KINDS = REGION_OVERLAPPED + 1 };
    return region->parent * REGION_KINDS + region->kind;
}

static void fold_region(struct folding *folding, size_t position)
{
    struct region_row *rows = folding->record->regions.rows, *region = &rows[position];
    bool is_inside_other = region_was_folded(folding, region->parent);
    size_t stand_in = is_inside_other
                          ? folding->stand_ins[region->parent]
                          : key_index_first(folding->groups, sibling_group(region), position);
    folding->stand_ins[position] = stand_in;

    struct region_row *total = &rows[stand_in];
    if (stand_in != position) {
        total->calls += region->calls;
        total->overlapped_mpi_ns += region->overlapped_mpi_ns;
        if (!is_inside_other) /* otherwise its time came with its parent's */
            total->time_ns += region->time_ns;
        *region = (struct region_row){
            .thread = region->thread, .parent = stand_in, .kind = REGION_NESTED};
    }
    make_other_region(total);
}

static bool is_of_whole_region(const struct schema *schema, const void *row, const void *context)
{
    const struct record *record = context;
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].includes_children &&
            record->regions.rows[*number_at(row, column)].name == other)
            return false;
    return true;
}

/* A parent comes before its children, so its fate is known by their turn. */
static void fold_regions(struct folding *folding)
{
    struct record *record = folding->record;
    begin_turn(folding, SECTION_REGIONS);
    for (size_t position = 0; position < record->regions.count; position++) {
        const struct region_row *region = &record->regions.rows[position];
        if (region->kind != REGION_ROOT && region->time_ns < folding->threshold_ns)
            fold_region(folding, position);
    }
    point_references_at_stand_ins(folding, SECTION_REGIONS);
    for (struct reference from = {0}; next_reference(&from, SECTION_REGIONS);)
        if (from.field->includes_children)
            rows_keep(record, from.section, is_of_whole_region, record);
}

/* ---- Sites: a function's light sites in one region become one, which has no address. */

static void fold_site(struct folding *folding, size_t position)
{
    struct site_row *site = &folding->record->sites.rows[position];
    uint64_t group = hash_bytes(hash_text(site->function), &site->region, sizeof site->region);
    size_t stand_in = key_index_first(folding->groups, group, position);
    folding->stand_ins[position] = stand_in;
    if (stand_in == position) {
        site->address_kind = ADDRESS_NONE;
        site->module = site->offset = 0;
    } else {
        *site = (struct site_row){0};
    }
}

static void fold_sites(struct folding *folding)
{
    const struct record *record = folding->record;
    begin_turn(folding, SECTION_SITES);
    weigh(folding, SECTION_SITES);
    for (size_t position = 0; position < record->sites.count; position++) {
        bool is_blank = !record->sites.rows[position].function;
        if (!is_blank && folding->weights[position] < folding->threshold_ns)
            fold_site(folding, position);
    }
    point_references_at_stand_ins(folding, SECTION_SITES);
}

/* ---- Frames: all the light ones become one (other), which is a root. */

/* So a frame is at least as heavy as any below it, and the frames that stay still form trees. */
static void add_weights_to_callers(struct folding *folding)
{
    const struct record *record = folding->record;
    for (size_t position = record->frames.count; position-- > 0;) {
        size_t caller = record->frames.rows[position].parent;
        if (caller != position)
            folding->weights[caller] += folding->weights[position];
    }
}

static void fold_frames(struct folding *folding)
{
    struct record *record = folding->record;
    begin_turn(folding, SECTION_FRAMES);
    weigh(folding, SECTION_FRAMES);
    add_weights_to_callers(folding);
    size_t stand_in = NO_ROW;
    for (size_t position = 0; position < record->frames.count; position++) {
        if (folding->weights[position] >= folding->threshold_ns)
            continue;
        if (stand_in == NO_ROW)
            stand_in = position;
        folding->stand_ins[position] = stand_in;
        record->frames.rows[position] = (struct frame_row){.parent = stand_in, .label = other};
    }
    point_references_at_stand_ins(folding, SECTION_FRAMES);
}

/* ---- The whole record */

static void *reserve_anew(struct buffer *buffer, size_t size)
{
    buffer_clear(buffer);
    return buffer_reserve(buffer, size);
}

bool record_fold_below(struct record *record, uint64_t threshold_ns, struct folding_memory *memory)
{
    /* With all the memory taken first, nothing can fail half-way. */
    size_t most_rows = rows_in_longest_table(record);
    struct folding folding = {
        .record = record,
        .threshold_ns = threshold_ns,
        .groups = &memory->index,
        .stand_ins = reserve_anew(&memory->stand_ins, most_rows * sizeof(size_t)),
        .weights = reserve_anew(&memory->weights, most_rows * sizeof(uint64_t)),
    };
    if (!folding.stand_ins || !folding.weights || !key_index_reset(&memory->index, most_rows))
        return false;

    fold_regions(&folding);
    fold_sites(&folding);
    fold_frames(&folding);
    for (int section = 0; section < SECTION_COUNT; section++)
        if (rows_can_be_merged(&schemas[section]))
            rows_merge(record, section, &memory->index);
    record->process.rows->flags |= PROCESS_KEYS_FOLDED;
    return true;
}
