#include "src/runtime/sources/waits/instances.h"

#include "src/runtime/base/clock.h"
#include "src/runtime/core/process.h"

enum { SAMPLED_MAX = 512, EXTREMES = 32, EXTREME_FROM_NS = 50000 };

struct instance_bars instance_bars = {UINT64_MAX};

struct extremes {
    struct instance kept[EXTREMES];
    uint64_t sizes[EXTREMES];
};

static struct lock lock;
static struct instance sampled[SAMPLED_MAX];
static size_t sampled_count;
static struct extremes longest, after_most_work;

void instances_start(void)
{
    instance_bars.blocked_above = instance_bars.work_above = clock_from_ns(EXTREME_FROM_NS);
}

static bool has_expired(const struct instance *instance, uint64_t now)
{
    return settings.ring_buffer_s > 0 &&
           clock_to_ns(now - instance->ended_at) > seconds_to_ns(2 * settings.ring_buffer_s);
}

static void drop_unwanted(uint64_t now)
{
    size_t kept = 0;
    for (size_t i = 0; i < sampled_count; i++)
        if (instance_is_sampled(sampled[i].number) && !has_expired(&sampled[i], now))
            sampled[kept++] = sampled[i];
    sampled_count = kept;
}

static void keep_sampled(const struct instance *instance)
{
    sampled[sampled_count++] = *instance;
    if (sampled_count < SAMPLED_MAX)
        return;
    for (drop_unwanted(instance->ended_at); sampled_count > SAMPLED_MAX * 7 / 8;
         drop_unwanted(instance->ended_at)) {
        sampled_count -= !instance_bars.hash_at_most;
        POKE(instance_bars.hash_at_most, instance_bars.hash_at_most / 2);
    }
}

static size_t smallest_of(const struct extremes *extremes)
{
    size_t smallest = 0;
    for (size_t i = 1; i < EXTREMES; i++)
        smallest = extremes->sizes[i] < extremes->sizes[smallest] ? i : smallest;
    return smallest;
}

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
    lock_take(&lock);
    if (instance_is_sampled(instance.number))
        keep_sampled(&instance);
    keep_extreme(&longest, &instance_bars.blocked_above, &instance, instance.blocked_ticks);
    keep_extreme(&after_most_work, &instance_bars.work_above, &instance, instance.work_ticks);
    lock_release(&lock);
}

static bool is_among(const struct extremes *extremes, const struct instance *instance)
{
    for (size_t i = 0; i < EXTREMES; i++)
        if (extremes->sizes[i] && extremes->kept[i].number == instance->number)
            return true;
    return false;
}

void instances_visit(void (*visit)(void *, const struct instance *), void *context)
{
    if (!lock_take_within(&lock, NS_PER_SECOND / 10))
        return;
    for (size_t i = 0; i < sampled_count; i++) {
        struct instance instance = sampled[i];
        instance.flags |= INSTANCE_IN_SAMPLE;
        visit(context, &instance);
    }
    for (size_t i = 0; i < EXTREMES; i++) {
        const struct instance *slow = &longest.kept[i], *late = &after_most_work.kept[i];
        if (longest.sizes[i] && !instance_is_sampled(slow->number))
            visit(context, slow);
        if (after_most_work.sizes[i] && !instance_is_sampled(late->number) &&
            !is_among(&longest, late))
            visit(context, late);
    }
    lock_release(&lock);
}
