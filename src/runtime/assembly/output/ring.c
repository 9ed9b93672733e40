#include "src/runtime/assembly/output/ring.h"

#include "src/format/schema.h"
#include "src/format/subtraction.h"
#include "src/runtime/base/clock.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"

/* In a pause the next step comes no nearer, so it is looked for only so often in a window. */
enum { LOOKS_PER_PAUSED_WINDOW = 50 };

/* The baselines. Once all slots are used, a new one takes that of the oldest. */
static struct ring {
    struct snapshot snapshots[RING_KEPT];
    uint64_t taken_at[RING_KEPT]; /* on the collection's clock, like started_at */
    uint64_t taken_ns[RING_KEPT]; /* since the launch */
    size_t ever_taken;
    uint64_t started_at;
    struct key_index index;
} ring;

static bool is_on(void)
{
    return settings.ring_buffer_s > 0;
}

static uint64_t window_ns(void)
{
    return seconds_to_ns(settings.ring_buffer_s);
}

void ring_restart(void)
{
    ring.ever_taken = 0;
    ring.started_at = clock_now();
}

/* Another thread may have been moving the buffers, so they are left where they are. */
void ring_forget_in_child(void)
{
    if (!is_on())
        return;
    memset(ring.snapshots, 0, sizeof ring.snapshots);
    ring.index = (struct key_index){0};
}

static uint64_t last_step_at(void)
{
    if (ring.ever_taken == 0)
        return ring.started_at;
    return ring.taken_at[(ring.ever_taken - 1) % RING_KEPT];
}

uint64_t ring_due(void)
{
    if (!is_on())
        return UINT64_MAX;
    uint64_t next_step_at = last_step_at() + clock_from_ns(window_ns()) / RING_STEPS;
    uint64_t left_ns = clock_to_ns(difference(next_step_at, clock_now()));
    if (left_ns > 0 && clock_stands())
        left_ns = LARGER(left_ns, window_ns() / LOOKS_PER_PAUSED_WINDOW);
    return launch_time_now() + left_ns;
}

static void copy_tables_with_sums(struct snapshot *copy, const struct snapshot *snapshot)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        const struct buffer *rows = &snapshot->rows[section];
        const struct buffer *identities = &snapshot->identities[section];
        buffer_clear(&copy->rows[section]);
        buffer_clear(&copy->identities[section]);
        if (rows->size > 0 && schema_has_role(&schemas[section], ROLE_SUM)) {
            buffer_append(&copy->rows[section], rows->data, rows->size);
            buffer_append(&copy->identities[section], identities->data, identities->size);
        }
    }
    snapshot_publish(copy);
}

void ring_keep(const struct snapshot *snapshot)
{
    size_t slot = ring.ever_taken++ % RING_KEPT;
    ring.taken_at[slot] = clock_now();
    ring.taken_ns[slot] = launch_time_now();
    copy_tables_with_sums(&ring.snapshots[slot], snapshot);
}

/* NO_ROW while the window holds the whole run. */
static size_t slot_at_window_start(void)
{
    if (!is_on())
        return NO_ROW;
    return nearest_baseline(ring.taken_at, SMALLER(ring.ever_taken, RING_KEPT), ring.started_at,
                            clock_now(), clock_from_ns(window_ns()));
}

uint64_t ring_window_start(void)
{
    size_t slot = slot_at_window_start();
    return slot == NO_ROW ? 0 : ring.taken_ns[slot];
}

static struct row_identities identities_of(const struct snapshot *snapshot)
{
    struct row_identities identities;
    for (int section = 0; section < SECTION_COUNT; section++)
        identities.of[section] = snapshot_identities(snapshot, section);
    return identities;
}

void ring_subtract(struct snapshot *snapshot)
{
    size_t slot = slot_at_window_start();
    if (slot == NO_ROW)
        return;
    struct row_identities identities = identities_of(snapshot);
    struct baseline baseline = {.record = &ring.snapshots[slot].record,
                                .identities = identities_of(&ring.snapshots[slot]),
                                .taken_ns = ring.taken_ns[slot]};
    /* Without memory the record stays that of the whole run, and says so. */
    record_subtract(&snapshot->record, &identities, &baseline, window_ns(), &ring.index);
}
