#include "src/runtime/core/regions.h"

#include "src/runtime/base/names.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/filter.h"
#include "src/runtime/core/sites.h"
#include "src/runtime/core/threads.h"

/* Names that are made up for each step use up any limit. Past it, two reserves keep the rows that
 * matter: one for any name that is not of that kind, and a last one for names known to recur. */
enum { REGIONS_PER_THREAD = 16384, REGIONS_IN_A_RESERVE = 4096 };

/* A serial name that has come on this many paths is not the name of one step. */
enum { PATHS_OF_A_RECURRING_NAME = 16 };

struct region region_none = {.children = &index_empty,
                             .sites = &index_empty,
                             .recent_child = &region_none,
                             .key = UINT64_MAX};

uint64_t region_ticks(const struct region *region)
{
    uint64_t ticks = PEEK(region->ticks);
    /* Only a time of opening, which is past CLOCK_ORIGIN, can have taken so much off. */
    bool is_open = (int64_t)ticks < -(int64_t)(CLOCK_ORIGIN / 2);
    if (is_open) {
        uint64_t ended_at = PEEK(region->ended_at);
        ticks += ended_at ? ended_at : clock_now();
    }
    return (int64_t)ticks > 0 ? ticks : 0;
}

static struct region *create(struct thread *thread, struct region *parent, uint64_t key)
{
    struct region *region = arena_take(&thread->arena, active_sources.region_bytes);
    if (!region)
        return NULL;
    region->children = region->sites = region->lasting_sites = &index_empty;
    region->parent = parent;
    region->recent_child = &region_none;
    region->key = key;
    region->depth = parent ? parent->depth + 1 : 0;
    region->number = thread->regions ? thread->regions->number + 1 : 0;
    region->is_past_limit = region->number > REGIONS_PER_THREAD;
    index_set(&thread->region_paths, &thread->arena, key, index_get(thread->region_paths, key) + 1);
    filter_classify(region);
    TELL_SOURCES(region_created, thread, region);
    LIST_PUSH(thread->regions, region);
    return region;
}

/* How many of the two reserves a new path with this key may use. */
static uint32_t reserves_open_to(const struct thread *thread, uint64_t key)
{
    uint32_t name = region_key_name(key);
    uint64_t paths = index_get(thread->region_paths, key);
    if (name == NAME_OTHER)
        return 0;
    if (name_is_serial(name))
        return paths >= PATHS_OF_A_RECURRING_NAME ? 2 : 0;
    return paths > 0 ? 2 : 1;
}

static bool has_room_for(const struct thread *thread, const struct region *parent, uint64_t key)
{
    uint32_t count = thread->regions->number;
    if (parent->depth + 1 >= LIMIT_REGION_DEPTH)
        return false;
    return count < REGIONS_PER_THREAD ||
           count < REGIONS_PER_THREAD + reserves_open_to(thread, key) * REGIONS_IN_A_RESERVE;
}

struct region *region_child(struct thread *thread, struct region *parent, uint64_t key)
{
    struct region *child = index_find(parent->children, key);
    if (child)
        return child;
    if (!has_room_for(thread, parent, key)) {
        if (region_marker(parent) == MARKER_FOLDED)
            return parent;
        NOTE_ONCE("Regions past %d levels, or past %d paths on a thread, are folded into (other).",
                  LIMIT_REGION_DEPTH - 1, REGIONS_PER_THREAD);
        bool overlapped = region_key_marker(key) == MARKER_OVERLAPPED;
        key = region_key(overlapped ? MARKER_OVERLAPPED : MARKER_FOLDED, NAME_EMPTY, NAME_OTHER);
        if ((child = index_find(parent->children, key)))
            return child;
    }
    child = create(thread, parent, key);
    if (!child || !index_set(&parent->children, &thread->arena, key, (uintptr_t)child))
        return NULL;
    return child;
}

/* `is_new` is false for an instance that has been counted already, under another path. */
static void open_instance(struct thread *thread, struct region *region, uint64_t id, bool is_new)
{
    bool wants_end = false;
    TELL_SOURCES(region_will_open, thread, region, &wants_end);
    uint8_t instance = wants_end ? INSTANCE_WATCHED : 0;
    uint64_t word = PEEK(clock_word);
    if (is_new && word & CLOCK_STANDS)
        instance |= INSTANCE_UNCOUNTED;
    else if (is_new)
        BUMP(region->calls, 1);
    POKE(region->instance, instance);
    POKE(region->id, id);
    POKE(region->ended_at, 0);
    region_open_at(thread, region, clock_now_given(word));
}

/* Returns whether the instance is still to be counted. */
static bool close_instance(struct thread *thread, uint64_t now)
{
    struct region *region = thread->region;
    bool uncounted = region->instance & INSTANCE_UNCOUNTED;
    now = LARGER(now, region->opened_at);
    if (uncounted && now > region->opened_at) {
        BUMP(region->calls, 1);
        uncounted = false;
    }
    TELL_SOURCES(region_will_close, thread, region, now);
    POKE(region->instance, 0);
    region_close_at(thread, region, now);
    return uncounted;
}

static void begin(struct thread *thread, uint64_t key, uint64_t id, bool is_new)
{
    struct region *parent = thread->region, *region = region_child(thread, parent, key);
    if (region == parent) {
        parent->folded++;
        if (is_new && !clock_stands())
            BUMP(parent->calls, 1);
    } else if (region) {
        open_instance(thread, region, id, is_new);
    }
}

void region_begin(struct thread *thread, uint64_t key, uint64_t id)
{
    if (PEEK(thread->attention))
        regions_attend(thread);
    begin(thread, key, id, true);
}

/* Instances that began inside `target` and are still open carry on under its parent. */
static void remove_from_stack(struct thread *thread, const struct region *target, uint64_t now)
{
    struct region *inner = thread->region;
    uint64_t ended_at = PEEK(inner->ended_at);
    bool uncounted = close_instance(thread, ended_at ? ended_at : now);
    if (inner == target)
        return;
    remove_from_stack(thread, target, now);
    if (ended_at)
        return;
    uint64_t folded = inner->folded;
    inner->folded = 0;
    begin(thread, inner->key, inner->id, uncounted);
    thread->region->folded += folded;
}

static bool matches(const struct region *open, struct region_match match)
{
    bool takes_any_name = region_key_name(match.key) == 0;
    uint64_t key =
        takes_any_name ? region_key(region_marker(open), region_domain(open), 0) : open->key;
    return key == match.key && (!match.by_id || PEEK(open->id) == match.id) &&
           !PEEK(open->ended_at);
}

struct region *region_find_open(const struct thread *thread, struct region_match match)
{
    for (struct region *open = ACQUIRE(thread->region); open && open->parent; open = open->parent)
        if (matches(open, match))
            return open;
    return NULL;
}

/* An (other) node does not know what its instances are, so it takes any end that gets to it. */
bool region_end(struct thread *thread, struct region_match match)
{
    uint64_t now = clock_now();
    if (PEEK(thread->attention))
        regions_attend(thread);
    struct region *target = thread->region;
    while (target->parent && region_marker(target) != MARKER_FOLDED && !matches(target, match))
        target = target->parent;
    if (target->folded)
        target->folded--;
    else if (target->parent)
        remove_from_stack(thread, target, now);
    return target->parent != NULL;
}

bool region_end_elsewhere(struct region_match match)
{
    FOR_LIST (thread, threads) {
        struct region *open = region_find_open(thread, match);
        if (open) {
            POKE(open->ended_at, clock_now());
            PUBLISH(thread->attention, 1);
            return true;
        }
    }
    return false;
}

void regions_attend(struct thread *thread)
{
    if (!__atomic_exchange_n(&thread->attention, 0, __ATOMIC_ACQUIRE))
        return;
    sites_check_modules(thread);
    const struct region *outermost = NULL;
    for (const struct region *open = thread->region; open; open = open->parent)
        if (PEEK(open->ended_at))
            outermost = open;
    if (outermost)
        remove_from_stack(thread, outermost, clock_now());
}

bool regions_create_root(struct thread *thread)
{
    thread->region_paths = &index_empty;
    thread->root = create(thread, NULL, region_key(MARKER_PCONTROL, NAME_EMPTY, NAME_EMPTY));
    return thread->root != NULL;
}

void regions_open_root(struct thread *thread)
{
    open_instance(thread, thread->root, 0, false);
    BUMP(thread->root->calls, 1);
}

void regions_close_all(struct thread *thread)
{
    regions_attend(thread);
    uint64_t now = clock_now();
    while (thread->region) {
        thread->region->folded = 0;
        close_instance(thread, now);
    }
}

void regions_hand_over(struct thread *thread)
{
    FOR_LIST (region, thread->regions) {
        bool was_entered = region->calls != region->calls_at_hand_over;
        if (was_entered)
            BUMP(region->earlier_threads, 1);
        POKE(region->calls_at_hand_over, region->calls);
    }
}

void region_report_change(struct thread *thread, uint64_t now)
{
    TELL_SOURCES(region_changed, thread, now);
}
