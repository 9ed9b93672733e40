#include "src/runtime/sources/waits/instances.h"

#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/snapshot.h"

enum {
    SAMPLED_MAX = 512,
    SAMPLED_AFTER_THINNING = SAMPLED_MAX * 7 / 8, /* at most, so that it is not thinned too often */
    EXTREMES = 32,
    EXTREME_FROM_NS = 50000,
};

struct instance_bars instance_bars = {.hash_at_most = UINT64_MAX};

/* The largest instances by some measure. A size of 0 marks a free place. */
struct extremes {
    struct instance kept[EXTREMES];
    uint64_t sizes[EXTREMES];
};

static struct {
    struct lock lock;
    size_t sampled_count;
    struct instance sampled[SAMPLED_MAX];
    struct extremes longest, after_most_work;
    struct key_index site_rows; /* in the snapshot that is being made */
} kept;

void instances_start(void)
{
    instance_bars.blocked_above = instance_bars.work_above = clock_from_ns(EXTREME_FROM_NS);
}

/* Another thread may have been moving the buffer. The instances themselves can stay, since none is
 * at a site of the child's. */
void instances_forget_in_child(void)
{
    kept.site_rows = (struct key_index){0};
}

static bool has_left_ring_buffer(const struct instance *instance, uint64_t now)
{
    enum { WINDOWS_KEPT = 2 };
    return settings.ring_buffer_s > 0 && clock_to_ns(now - instance->ended_at) >
                                             seconds_to_ns(WINDOWS_KEPT * settings.ring_buffer_s);
}

static void drop_unwanted(uint64_t now)
{
    size_t count = 0;
    for (size_t i = 0; i < kept.sampled_count; i++) {
        const struct instance *instance = &kept.sampled[i];
        if (instance_is_sampled(instance->number) && !has_left_ring_buffer(instance, now))
            kept.sampled[count++] = *instance;
    }
    kept.sampled_count = count;
}

/* Halving the bar drops about half of the sample, and the same half on every rank. */
static void thin_sample(uint64_t now)
{
    drop_unwanted(now);
    while (kept.sampled_count > SAMPLED_AFTER_THINNING) {
        bool can_be_halved = instance_bars.hash_at_most > 0;
        if (!can_be_halved)
            kept.sampled_count--;
        POKE(instance_bars.hash_at_most, instance_bars.hash_at_most / 2);
        drop_unwanted(now);
    }
}

static void keep_sampled(const struct instance *instance)
{
    kept.sampled[kept.sampled_count++] = *instance;
    if (kept.sampled_count == SAMPLED_MAX)
        thin_sample(instance->ended_at);
}

static size_t smallest_of(const struct extremes *extremes)
{
    size_t smallest = 0;
    for (size_t i = 1; i < EXTREMES; i++)
        if (extremes->sizes[i] < extremes->sizes[smallest])
            smallest = i;
    return smallest;
}

/* It takes the place of the smallest, and the bar rises to the one that is smallest then. */
static void keep_extreme(struct extremes *extremes, uint64_t *bar, const struct instance *instance,
                         uint64_t size)
{
    if ((int64_t)size <= (int64_t)*bar)
        return;
    size_t place = smallest_of(extremes);
    extremes->kept[place] = *instance;
    extremes->sizes[place] = size;
    POKE(*bar, LARGER(*bar, extremes->sizes[smallest_of(extremes)]));
}

void instances_add(struct instance instance)
{
    instance.ended_at = clock_wall();
    if ((int64_t)instance.work_ticks < 0)
        instance.work_ticks = 0;
    lock_take(&kept.lock);
    if (instance_is_sampled(instance.number))
        keep_sampled(&instance);
    keep_extreme(&kept.longest, &instance_bars.blocked_above, &instance, instance.blocked_ticks);
    keep_extreme(&kept.after_most_work, &instance_bars.work_above, &instance, instance.work_ticks);
    lock_release(&kept.lock);
}

static bool is_among(const struct extremes *extremes, const struct instance *instance)
{
    for (size_t i = 0; i < EXTREMES; i++)
        if (extremes->sizes[i] && extremes->kept[i].number == instance->number)
            return true;
    return false;
}

static void add_row(struct snapshot *snapshot, struct launch_time_anchor anchor,
                    const struct instance *instance, uint32_t more_flags)
{
    size_t site = key_index_find(&kept.site_rows, (uintptr_t)instance->site);
    if (site == NO_ROW)
        return;
    struct instance_row row = {
        .site = site,
        .number = instance->number,
        .members = instance->members,
        .flags = instance->flags | more_flags,
        .blocked_ns = clock_sum_to_ns(instance->blocked_ticks),
        .overlapped_ns = clock_sum_to_ns(instance->span_ticks - instance->blocked_ticks),
        .work_us = clock_to_ns(instance->work_ticks) / NS_PER_MICROSECOND,
        .ended_ms = launch_time_of(anchor, instance->ended_at) / NS_PER_MILLISECOND};
    snapshot_add_row(snapshot, SECTION_INSTANCES, &row, 0);
}

/* An instance that is kept for several reasons gets one row. */
void instances_add_rows(struct snapshot *snapshot)
{
    struct launch_time_anchor anchor = launch_time_anchor();
    if (!snapshot_index(snapshot, SECTION_SITES, &kept.site_rows) ||
        !lock_take_within(&kept.lock, NS_PER_SECOND / 10))
        return;
    for (size_t i = 0; i < kept.sampled_count; i++)
        add_row(snapshot, anchor, &kept.sampled[i], INSTANCE_IN_SAMPLE);
    for (size_t i = 0; i < EXTREMES; i++) {
        const struct instance *slow = &kept.longest.kept[i], *late = &kept.after_most_work.kept[i];
        if (kept.longest.sizes[i] && !instance_is_sampled(slow->number))
            add_row(snapshot, anchor, slow, 0);
        if (kept.after_most_work.sizes[i] && !instance_is_sampled(late->number) &&
            !is_among(&kept.longest, late))
            add_row(snapshot, anchor, late, 0);
    }
    lock_release(&kept.lock);
}
