#include "src/runtime/core/markers/overlaps.h"

#include "src/runtime/base/notes.h"

enum { BUCKETS = 4096, OPEN_MAX = 65536 };

struct overlap {
    struct overlap *next;
    uint64_t identity;
    const struct thread *thread;
    struct region *region; /* NULL where a region filter leaves it out */
    uint64_t opened_at, mpi_ticks_before;
    bool uncounted;
};

static struct lock lock;
static struct arena arena;
static struct overlap *buckets[BUCKETS], *spare;
static size_t open_count;

static struct overlap **find(uint64_t identity)
{
    struct overlap **link = &buckets[(identity * UINT64_C(0x9e3779b97f4a7c15) >> 40) % BUCKETS];
    while (*link && (*link)->identity != identity)
        link = &(*link)->next;
    return link;
}

static struct region *row_for(struct thread *thread, uint32_t domain, uint32_t name)
{
    struct region *region =
        region_child(thread, thread->root, region_key(MARKER_OVERLAPPED, domain, name));
    bool left_out = !region || region->skipped || thread->region->skipped ||
                    (region->muted && thread->region->muted);
    return left_out ? NULL : region;
}

/* A thread can write only its own trace, so an end on another thread gets a row there for its name.
 */
static void trace_end(const struct region *region, uint64_t ticks)
{
    struct thread *thread = thread_if_attached();
    if (!thread || !thread->trace || !ticks ||
        !(region = region_child(thread, thread->root, region->key)))
        return;
    trace_add(thread, thread->trace,
              (struct trace_event){TRACE_OVERLAP_LENGTH, 0, clock_to_ns(ticks), 0});
    trace_add(thread, thread->trace,
              (struct trace_event){TRACE_OVERLAP_END, region->number, clock_wall(), 0});
}

void overlap_mark_instant(struct thread *thread, uint32_t domain, uint32_t name)
{
    const struct region *region = row_for(thread, domain, name);
    if (region && !clock_stands())
        trace_add(thread, thread->trace,
                  (struct trace_event){TRACE_MARKER, region->number, clock_wall(), 0});
}

void overlap_begin(struct thread *thread, uint32_t domain, uint32_t name, uint64_t identity)
{
    struct region *region = row_for(thread, domain, name);
    lock_take(&lock);
    struct overlap *overlap = spare;
    if (overlap)
        spare = overlap->next;
    else if (open_count < OPEN_MAX)
        overlap = arena_take(&arena, sizeof *overlap);
    if (overlap) {
        struct overlap **link = find(identity);
        uint64_t word = PEEK(clock_word);
        *overlap = (struct overlap){*link,
                                    identity,
                                    thread,
                                    region,
                                    clock_now_given(word),
                                    thread->mpi_ticks,
                                    word & CLOCK_STANDS};
        *link = overlap;
        open_count++;
        if (region)
            BUMP(region->calls, !overlap->uncounted);
    }
    lock_release(&lock);
    if (!overlap)
        NOTE_ONCE("More than %d overlapped tasks were open at once; the rest were dropped.",
                  OPEN_MAX);
}

bool overlap_end(uint64_t identity)
{
    uint64_t now = clock_now();
    lock_take(&lock);
    struct overlap **link = find(identity), *overlap = *link;
    struct overlap ended = overlap ? *overlap : (struct overlap){0};
    if (overlap && overlap->region) {
        struct region *region = overlap->region;
        BUMP(region->calls, overlap->uncounted && now > overlap->opened_at);
        BUMP(region->ticks, difference(now, overlap->opened_at));
        BUMP(region->overlapped_mpi_ticks,
             PEEK(overlap->thread->mpi_ticks) - overlap->mpi_ticks_before);
    }
    if (overlap) {
        *link = overlap->next;
        overlap->next = spare;
        spare = overlap;
        open_count--;
    }
    lock_release(&lock);
    if (ended.region)
        trace_end(ended.region, difference(now, ended.opened_at));
    return overlap != NULL;
}

bool overlap_is_open(uint64_t identity)
{
    lock_take(&lock);
    bool is_open = *find(identity) != NULL;
    lock_release(&lock);
    return is_open;
}

void overlap_submit(struct thread *thread, uint32_t domain, uint32_t name, uint64_t ticks)
{
    struct region *region = row_for(thread, domain, name);
    if (!region || (ticks == 0 && clock_stands()))
        return;
    lock_take(&lock);
    BUMP(region->calls, 1);
    BUMP(region->ticks, ticks);
    lock_release(&lock);
    trace_end(region, ticks);
}

void overlaps_add_open(const struct thread *thread, struct region_row *rows, size_t count)
{
    if (!lock_take_within(&lock, NS_PER_SECOND / 10))
        return;
    uint64_t now = clock_now();
    for (size_t i = 0; open_count && i < BUCKETS; i++)
        for (const struct overlap *open = buckets[i]; open; open = open->next) {
            if (open->thread != thread || !open->region || open->region->number >= count)
                continue;
            struct region_row *row = &rows[open->region->number];
            row->calls += open->uncounted && now > open->opened_at;
            row->time_ns += difference(now, open->opened_at);
            row->overlapped_mpi_ns += PEEK(thread->mpi_ticks) - open->mpi_ticks_before;
        }
    lock_release(&lock);
}
