/* Time that threads spend blocked, by call site and object, under --collect threading. The calls
 * are reported by wrappers.c, and by any source that wraps a runtime with locks of its own. */
#include "src/runtime/core/activity.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/thread_part.h"

/* Past this many, a site's further objects share one entry. */
enum { OBJECTS_PER_THREAD = 2048 };

/* A call that may have found its object free counts only if it took longer. */
enum { UNCONTENDED_NS = 250 };

/* The calls at one site that waited for one object. */
struct lock_waits {
    struct lock_waits *next;
    const struct site *site;
    const struct module *module; /* of an object that is a global variable */
    uintptr_t object;            /* its offset in that module, or else its address */
    uint64_t calls, ticks;
};

struct thread_locks {
    struct lock_waits *all;
    struct index *by_key;
    struct lock_waits *open; /* what the thread waits for now, or NULL */
    uint64_t open_since;
    bool open_may_be_free;
};

extern struct source locks_source;

static struct thread_locks *locks_of(const struct thread *thread)
{
    return source_thread_state(&locks_source, thread);
}

static uint64_t key_of(const struct site *site, uintptr_t object)
{
    return object << UNUSED_ADDRESS_BITS ^ (site->number + 1);
}

/* NULL if memory ran out. */
static struct lock_waits *find_waits(struct thread *thread, const struct site *site,
                                     uintptr_t object)
{
    struct thread_locks *locks = locks_of(thread);
    struct lock_waits *waits = index_find(locks->by_key, key_of(site, object));
    if (waits)
        return waits;
    if (object && locks->by_key->count >= OBJECTS_PER_THREAD)
        return find_waits(thread, site, 0);
    waits = index_add_new(&locks->by_key, &thread->arena, key_of(site, object), sizeof *waits);
    if (!waits)
        return NULL;
    struct code_address variable = module_locate(object, ADDRESS_EXACT);
    waits->site = site;
    waits->module = variable.module;
    waits->object = variable.module ? variable.offset : object;
    LIST_PUSH(locks->all, waits);
    return waits;
}

static void block_begins(struct thread *thread, const struct block *block)
{
    if (!block->function)
        return;
    const struct site *site =
        site_of_call(thread, &block->function->function, block->caller, block->frame);
    if (!site || site->silent)
        return;
    struct thread_locks *locks = locks_of(thread);
    struct lock_waits *waits = find_waits(thread, site, (uintptr_t)block->object);
    locks->open_may_be_free = block->function->may_be_free;
    POKE(locks->open_since, clock_now());
    PUBLISH(locks->open, waits);
}

static void block_ends(struct thread *thread)
{
    struct thread_locks *locks = locks_of(thread);
    struct lock_waits *waits = locks->open;
    if (!waits)
        return;
    uint64_t ticks = difference(clock_now(), locks->open_since);
    POKE(locks->open, NULL);
    bool was_free = locks->open_may_be_free && clock_to_ns(ticks) <= UNCONTENDED_NS;
    if (ticks == 0 || was_free)
        return;
    BUMP(waits->calls, 1);
    BUMP(waits->ticks, ticks);
}

static void add_thread_rows(const struct thread_part *part)
{
    const struct thread_locks *locks = locks_of(part->thread);
    FOR_LIST (waits, locks->all) {
        const struct site *site = waits->site;
        uint64_t calls = PEEK(waits->calls), ticks = PEEK(waits->ticks);
        if (ACQUIRE(locks->open) == waits) {
            uint64_t open_ticks = difference(clock_now(), PEEK(locks->open_since));
            calls += open_ticks ? 1 : 0;
            ticks += open_ticks;
        }
        if (calls == 0 || !part_has_region(part, site->region))
            continue;
        struct lock_row row = {.region = part_region_row(part, site->region),
                               ADDRESS_FIELDS(site->address),
                               .object_module = module_row_of(waits->module),
                               .object_offset = waits->object,
                               .calls = calls,
                               .wait_ns = clock_to_ns(ticks),
                               .function = site->function->name};
        snapshot_add_row(part->snapshot, SECTION_LOCKS, &row, (uintptr_t)waits);
    }
}

static void thread_created(struct thread *thread)
{
    locks_of(thread)->by_key = &index_empty;
}

static void thread_will_end(struct thread *thread)
{
    POKE(locks_of(thread)->open, NULL);
}

static bool start(void)
{
    return settings.collect >= COLLECT_THREADING;
}

struct source locks_source = {
    .name = "locks",
    .start = start,
    .thread_bytes = sizeof(struct thread_locks),
    .on.thread_created = thread_created,
    .on.thread_will_end = thread_will_end,
    .on.block_begins = block_begins,
    .on.block_ends = block_ends,
    .on.add_thread_rows = add_thread_rows,
};
