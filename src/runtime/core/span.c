#include "src/runtime/core/span.h"

#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process_totals.h"
#include "src/runtime/sources/sampler/sampler.h"

struct edge {
    uint64_t wall;
    struct span_ticks ticks;
};

static struct edge first, last;
static uint64_t start_ns;

/* A region's time counts where it starts collection, and is taken off where it mutes it. */
static struct edge read_edge(const struct thread *thread)
{
    uint64_t collected = 0, in_regions = 0, whole = 0;
    FOR_LIST (region, thread->regions) {
        if (region_marker(region) == MARKER_OVERLAPPED)
            continue;
        uint64_t ticks = region_ticks(region);
        bool parent_collects = region->parent && !region->parent->muted;
        collected += ticks * (uint64_t)(!region->muted - parent_collects);
        in_regions += region->depth == 1 ? ticks : 0;
        whole = ticks; /* the root comes last */
    }
    return (struct edge){clock_wall(),
                         {collected, thread->root->muted ? 0 : difference(whole, in_regions)}};
}

void span_begin(struct thread *main_thread)
{
    bool is_first = !first.wall;
    struct edge edge = read_edge(main_thread);
    POKE(first.wall, edge.wall);
    POKE(first.ticks.collected, edge.ticks.collected);
    POKE(first.ticks.outside_regions, edge.ticks.outside_regions);
    counters_reset_root(main_thread);
    process_totals_reset();
    descriptors_reset_cpu_ns();
    activity_restart();
    if (!is_first)
        sampler_restart(main_thread);
    POKE(start_ns, launch_time_now());
    output_restart_history(is_first);
}

void span_forget_in_child(void)
{
    first = last = (struct edge){0};
}

void span_end(struct thread *main_thread)
{
    if (last.wall || !main_thread)
        return;
    struct edge edge = read_edge(main_thread);
    last.ticks = edge.ticks;
    PUBLISH(last.wall, edge.wall);
    if (main_thread == thread_current)
        counters_freeze_root(main_thread);
    process_totals_freeze();
    activity_freeze();
    sampler_end_span();
}

uint64_t span_elapsed(void)
{
    uint64_t end = ACQUIRE(last.wall);
    return difference(end ? end : clock_wall(), PEEK(first.wall));
}

struct span_ticks span_collected(const struct thread *main_thread)
{
    struct span_ticks end = ACQUIRE(last.wall) ? last.ticks : read_edge(main_thread).ticks;
    return (struct span_ticks){difference(end.collected, PEEK(first.ticks.collected)),
                               difference(end.outside_regions, PEEK(first.ticks.outside_regions))};
}

uint64_t span_start_ns(void)
{
    return PEEK(start_ns);
}
