#include "src/runtime/core/span.h"

#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/launch_time.h"
#include "src/runtime/core/process_totals.h"

/* The main thread's running totals at one end of the span. */
struct edge {
    uint64_t wall; /* 0 until that end has come */
    struct span_ticks ticks;
};

static struct {
    struct edge first, last;
    uint64_t start_ns;
} span;

/* A region's time includes its children's. So under a filter, the collected time is that of the
 * regions where collection starts, less that of the regions where it stops. */
static struct edge read_edge(const struct thread *thread)
{
    uint64_t collected = 0, in_top_regions = 0, in_root = 0;
    FOR_LIST (region, thread->regions) {
        if (region_marker(region) == MARKER_OVERLAPPED)
            continue;
        uint64_t ticks = region_ticks(region);
        bool collects = !region->muted;
        bool parent_collects = region->parent && !region->parent->muted;
        if (collects && !parent_collects)
            collected += ticks;
        else if (!collects && parent_collects)
            collected -= ticks;
        if (region->depth == 1)
            in_top_regions += ticks;
        else if (region->depth == 0)
            in_root = ticks;
    }
    uint64_t outside_regions = thread->root->muted ? 0 : difference(in_root, in_top_regions);
    return (struct edge){.wall = clock_wall(), .ticks = {collected, outside_regions}};
}

void span_begin(struct thread *main_thread, bool is_first)
{
    struct edge edge = read_edge(main_thread);
    POKE(span.first.wall, edge.wall);
    POKE(span.first.ticks.collected, edge.ticks.collected);
    POKE(span.first.ticks.outside_regions, edge.ticks.outside_regions);
    process_totals_reset();
    descriptors_reset_cpu_ns();
    TELL_SOURCES(span_begins, main_thread, is_first);
    POKE(span.start_ns, launch_time_now());
}

void span_end(struct thread *main_thread)
{
    if (span.last.wall || !main_thread)
        return;
    struct edge edge = read_edge(main_thread);
    span.last.ticks = edge.ticks;
    PUBLISH(span.last.wall, edge.wall);
    process_totals_freeze();
    TELL_SOURCES(span_ends, main_thread);
}

bool span_has_ended(void)
{
    return ACQUIRE(span.last.wall) != 0;
}

void span_forget_in_child(void)
{
    span.first = span.last = (struct edge){0};
}

uint64_t span_start_ns(void)
{
    return PEEK(span.start_ns);
}

uint64_t span_elapsed(void)
{
    uint64_t end = span_has_ended() ? span.last.wall : clock_wall();
    return difference(end, PEEK(span.first.wall));
}

struct span_ticks span_collected(const struct thread *main_thread)
{
    const struct span_ticks *start = &span.first.ticks;
    struct span_ticks end = span_has_ended() ? span.last.ticks : read_edge(main_thread).ticks;
    return (struct span_ticks){.collected = difference(end.collected, PEEK(start->collected)),
                               .outside_regions =
                                   difference(end.outside_regions, PEEK(start->outside_regions))};
}
