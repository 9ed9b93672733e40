#include "src/runtime/core/markers/overlaps.h"

#include "src/runtime/base/notes.h"

enum { BUCKET_BITS = 12, OPEN_MAX = 65536 };

struct overlap {
    struct overlap *next;
    uint64_t identity;
    const struct thread *thread;
    struct region *region; /* NULL where a region filter leaves it out */
    uint64_t opened_at, mpi_ticks_before;
    bool uncounted; /* it began in a pause, and counts only if collection resumes inside it */
};

/* The open intervals of all threads, chained by the hash of their identity. The lock also guards
 * the sums of their regions, since any thread may end one. */
static struct {
    struct lock lock;
    struct arena arena;
    struct overlap *buckets[1 << BUCKET_BITS], *spare;
    size_t count;
} intervals;

/* The link that points to the interval, or else the end of its chain. */
static struct overlap **find(uint64_t identity)
{
    struct overlap **link = &intervals.buckets[hash_to_bits(identity, BUCKET_BITS)];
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

/* A thread can write only its own tables, so an end on another thread gets a row there too. */
static void report_end(const struct region *region, uint64_t ticks)
{
    struct thread *thread = thread_if_attached();
    if (!thread || !thread->is_followed || !ticks)
        return;
    const struct region *own = region_child(thread, thread->root, region->key);
    if (own)
        TELL_SOURCES(overlap_ended, thread, own, ticks);
}

void overlap_mark_instant(struct thread *thread, uint32_t domain, uint32_t name)
{
    const struct region *region = row_for(thread, domain, name);
    if (region && !clock_stands())
        TELL_SOURCES(instant_marked, thread, region);
}

static struct overlap *new_overlap(void)
{
    struct overlap *overlap = intervals.spare;
    if (overlap)
        intervals.spare = overlap->next;
    else if (intervals.count < OPEN_MAX)
        overlap = arena_take(&intervals.arena, sizeof *overlap);
    return overlap;
}

void overlap_begin(struct thread *thread, uint32_t domain, uint32_t name, uint64_t identity)
{
    struct region *region = row_for(thread, domain, name);
    lock_take(&intervals.lock);
    struct overlap *overlap = new_overlap();
    if (overlap) {
        struct overlap **link = find(identity);
        uint64_t word = PEEK(clock_word);
        *overlap = (struct overlap){.next = *link,
                                    .identity = identity,
                                    .thread = thread,
                                    .region = region,
                                    .opened_at = clock_now_given(word),
                                    .mpi_ticks_before = thread->mpi_ticks,
                                    .uncounted = word & CLOCK_STANDS};
        *link = overlap;
        intervals.count++;
        if (region && !overlap->uncounted)
            BUMP(region->calls, 1);
    }
    lock_release(&intervals.lock);
    if (!overlap)
        NOTE_ONCE("More than %d overlapped tasks were open at once; the rest were dropped.",
                  OPEN_MAX);
}

/* What an interval has yet to add to its region. */
struct gain {
    uint64_t calls, ticks, mpi_ticks;
};

static struct gain gain_until(const struct overlap *overlap, uint64_t now)
{
    return (struct gain){.calls = overlap->uncounted && now > overlap->opened_at ? 1 : 0,
                         .ticks = difference(now, overlap->opened_at),
                         .mpi_ticks = PEEK(overlap->thread->mpi_ticks) - overlap->mpi_ticks_before};
}

bool overlap_end(uint64_t identity)
{
    uint64_t now = clock_now();
    lock_take(&intervals.lock);
    struct overlap **link = find(identity), *overlap = *link;
    if (!overlap) {
        lock_release(&intervals.lock);
        return false;
    }
    struct region *region = overlap->region;
    struct gain gain = gain_until(overlap, now);
    if (region) {
        BUMP(region->calls, gain.calls);
        BUMP(region->ticks, gain.ticks);
        BUMP(region->overlapped_mpi_ticks, gain.mpi_ticks);
    }
    *link = overlap->next;
    overlap->next = intervals.spare;
    intervals.spare = overlap;
    intervals.count--;
    lock_release(&intervals.lock);
    if (region)
        report_end(region, gain.ticks);
    return true;
}

bool overlap_is_open(uint64_t identity)
{
    lock_take(&intervals.lock);
    bool is_open = *find(identity) != NULL;
    lock_release(&intervals.lock);
    return is_open;
}

void overlap_submit(struct thread *thread, uint32_t domain, uint32_t name, uint64_t ticks)
{
    struct region *region = row_for(thread, domain, name);
    if (!region || (ticks == 0 && clock_stands()))
        return;
    lock_take(&intervals.lock);
    BUMP(region->calls, 1);
    BUMP(region->ticks, ticks);
    lock_release(&intervals.lock);
    report_end(region, ticks);
}

void overlaps_add_open(const struct thread *thread, struct region_row *rows, size_t count)
{
    if (!lock_take_within(&intervals.lock, NS_PER_SECOND / 10))
        return;
    uint64_t now = clock_now();
    for (size_t i = 0; intervals.count && i < COUNT_OF(intervals.buckets); i++)
        for (const struct overlap *open = intervals.buckets[i]; open; open = open->next) {
            if (open->thread != thread || !open->region || open->region->number >= count)
                continue;
            struct region_row *row = &rows[open->region->number];
            struct gain gain = gain_until(open, now);
            row->calls += gain.calls;
            row->time_ns += gain.ticks;
            row->overlapped_mpi_ns += gain.mpi_ticks;
        }
    lock_release(&intervals.lock);
}
