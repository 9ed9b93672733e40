#include "src/runtime/assembly/output/shrink.h"

#include "src/format/schema.h"
#include "src/runtime/base/index.h"

enum { SLICE_STEPS = 4, FOLD_STEPS = 8 };

static const char other[] = "(other)";
static struct buffer lookup, targets_buffer;

/* Folded rows of tables that others refer to are blanked and not removed: they compress to
 * almost nothing, and every reference stays right. */
struct folding {
    struct record *record;
    uint64_t below_ns;
    size_t *regions, *sites; /* the row that now stands for each */
    uint64_t *weights;
};

static void drop_later_slices(struct record *record, size_t kept)
{
    if (kept >= record->slices.count)
        return;
    uint64_t *stopped = &record->process.rows->detail_stopped_ns,
             at = record->slices.rows[kept].start_ns + 1;
    *stopped = *stopped ? SMALLER(*stopped, at) : at;
    record->slices.count = kept;
    while (record->slice_sums.count &&
           record->slice_sums.rows[record->slice_sums.count - 1].slice >= kept)
        record->slice_sums.count--;
}

/* Returns the first position that came with this key. */
static size_t first_with(struct index **seen, uint64_t key, size_t position)
{
    uintptr_t earlier = index_get(*seen, key);
    if (!earlier)
        index_set(seen, NULL, key, position + 1);
    return earlier ? earlier - 1 : position;
}

static void fold_regions(struct folding *folding, struct index *seen)
{
    struct region_row *rows = folding->record->regions.rows;
    for (size_t i = 0; i < folding->record->regions.count; i++) {
        struct region_row *row = &rows[i];
        folding->regions[i] = i;
        if (row->kind == REGION_ROOT || row->time_ns >= folding->below_ns)
            continue;
        bool is_inside =
            rows[row->parent].name == other || folding->regions[row->parent] != row->parent;
        size_t target = folding->regions[i] =
            is_inside ? folding->regions[row->parent]
                      : first_with(&seen, row->parent * 4 + row->kind, i);
        struct region_row *sum = &rows[target];
        if (target != i) {
            sum->calls += row->calls;
            sum->time_ns += is_inside ? 0 : row->time_ns;
            sum->overlapped_mpi_ns += row->overlapped_mpi_ns;
            *row = (struct region_row){row->thread, target, REGION_NESTED};
        }
        *sum = (struct region_row){sum->thread, sum->parent,  sum->kind,    sum->calls,
                                   1,           sum->time_ns, sum->time_ns, sum->overlapped_mpi_ns,
                                   0,           NULL,         other};
    }
}

static void fold_sites(struct folding *folding, struct index *seen)
{
    struct record *record = folding->record;
    memset(folding->weights, 0, record->sites.count * sizeof *folding->weights);
    FOR_ROWS (call, record->calls)
        folding->weights[call->site] += call->time_ns;
    for (size_t i = 0; i < record->sites.count; i++) {
        struct site_row *site = &record->sites.rows[i];
        site->region = folding->regions[site->region];
        folding->sites[i] = i;
        if (folding->weights[i] >= folding->below_ns || !site->function)
            continue;
        folding->sites[i] = first_with(&seen, (uintptr_t)site->function ^ site->region << 48, i);
        *site = folding->sites[i] == i ? (struct site_row){site->region, .timed = site->timed,
                                                           .function = site->function}
                                       : (struct site_row){0};
    }
}

/* Light frames give their samples to one (other) frame, which takes the place of the first. */
static void fold_frames(struct folding *folding)
{
    struct record *record = folding->record;
    uint64_t *weights = memset(folding->weights, 0, record->frames.count * sizeof *weights);
    FOR_ROWS (sample, record->samples)
        weights[sample->frame] += sample->time_ns;
    for (size_t i = record->frames.count; i-- > 0;)
        weights[record->frames.rows[i].parent] +=
            record->frames.rows[i].parent != i ? weights[i] : 0;
    size_t target = SIZE_MAX;
    for (size_t i = 0; i < record->frames.count; i++)
        if (weights[i] < folding->below_ns) {
            target = SMALLER(target, i);
            record->frames.rows[i] = (struct frame_row){.parent = target, .label = other};
        }
    FOR_ROWS (sample, record->samples) {
        sample->region = folding->regions[sample->region];
        sample->frame = weights[sample->frame] < folding->below_ns ? target : sample->frame;
    }
}

/* Adds up the rows that have come to share all but their sums. */
static void merge_rows(struct record *record, enum section section)
{
    const struct schema *schema = &schemas[section];
    const struct field *end = schema->fields + schema->field_count;
    char *rows = record->sections[section].rows;
    size_t kept = 0, count = record->sections[section].count;
    struct index *seen = index_in_buffer(&lookup, count);
    for (char *row = rows; seen && row < rows + count * schema->row_size; row += schema->row_size) {
        uint64_t key = HASH_SEED;
        for (const struct field *field = schema->fields; field < end; field++)
            key = field->is_sum ? key : hash_bytes(key, row + field->offset, sizeof key);
        size_t place = first_with(&seen, key, kept);
        char *sum = rows + place * schema->row_size;
        for (const struct field *field = schema->fields; place != kept && field < end; field++)
            *(uint64_t *)(sum + field->offset) +=
                field->is_sum ? *(uint64_t *)(row + field->offset) : 0;
        if (place == kept++)
            memmove(sum, row, schema->row_size);
        else
            kept--;
    }
    record->sections[section].count = seen ? kept : count;
}

static void follow_folds(struct folding *folding)
{
    struct record *record = folding->record;
    FOR_ROWS (call, record->calls)
        call->site = folding->sites[call->site];
    FOR_ROWS (peer, record->peers)
        peer->site = folding->sites[peer->site];
    FOR_ROWS (blocked, record->blocked)
        blocked->site = folding->sites[blocked->site];
    FOR_ROWS (position, record->positions)
        position->region = folding->regions[position->region];
    FOR_ROWS (parallel, record->parallel)
        parallel->region = folding->regions[parallel->region];
    FOR_ROWS (lock, record->locks)
        lock->region = folding->regions[lock->region];
    KEEP_ROWS(count, record->counts,
              record->regions.rows[count->region].name != other &&
                  folding->regions[count->region] == count->region);
    merge_rows(record, SECTION_CALLS);
    merge_rows(record, SECTION_PEERS);
    merge_rows(record, SECTION_SAMPLES);
}

static bool fold_below(struct record *record, uint64_t below_ns)
{
    size_t most = LARGER(record->regions.count, LARGER(record->sites.count, record->frames.count));
    size_t *memory = (size_t *)buffer_reserve(&targets_buffer, 3 * most * sizeof *memory);
    if (!memory || !index_in_buffer(&lookup, most))
        return false;
    struct folding folding = {record, below_ns, memory, memory + most,
                              (uint64_t *)(memory + 2 * most)};
    fold_regions(&folding, index_in_buffer(&lookup, most));
    fold_sites(&folding, index_in_buffer(&lookup, most));
    fold_frames(&folding);
    follow_folds(&folding);
    record->process.rows->flags |= PROCESS_KEYS_FOLDED;
    return true;
}

bool shrink(struct snapshot *snapshot, unsigned step)
{
    struct record *record = &snapshot->record;
    if (step < SLICE_STEPS) {
        drop_later_slices(record, step + 1 < SLICE_STEPS ? record->slices.count / 2 : 0);
        return true;
    }
    step -= SLICE_STEPS;
    record->instances.count = record->marks.count = record->topology.count = 0;
    if (step == FOLD_STEPS)
        record->peers.count = record->blocked.count = record->parallel.count = record->locks.count =
            0;
    uint64_t elapsed_ns = record->process.rows->elapsed_ns;
    return step <= FOLD_STEPS &&
           fold_below(record,
                      step < FOLD_STEPS ? (elapsed_ns >> 2 * (FOLD_STEPS - step)) + 1 : UINT64_MAX);
}
