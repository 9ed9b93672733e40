/* A thread's regions form a tree with one node for each path. A node is open at most once at a
 * time, so it holds the open instance too, and the chain of parents is the stack. The sources'
 * states follow each node in memory. */
#ifndef HPCPROF_RUNTIME_REGIONS_H
#define HPCPROF_RUNTIME_REGIONS_H

#include "src/format/record.h"
#include "src/runtime/base/clock.h"
#include "src/runtime/core/reading.h"
#include "src/runtime/core/thread.h"

/* An end matches only a begin of its own kind. */
enum marker {
    MARKER_TASK,
    MARKER_REGION,
    MARKER_FRAME,
    MARKER_EVENT,
    MARKER_PCONTROL,
    MARKER_OVERLAPPED,
    MARKER_FOLDED, /* past a limit */
};

/* Any of these sends the open instance's end down the slow path. */
enum instance_flag {
    INSTANCE_UNCOUNTED = 1 << 0, /* began in a pause; it counts if collection resumes inside it */
    INSTANCE_WATCHED = 1 << 1,   /* a source knows its start, and wants to see its end */
};

struct region {
    struct index *children, *sites;
    struct region *parent;
    struct region *recent_child; /* never NULL; tried before the index */
    uint64_t key;
    uint64_t ticks; /* less opened_at while open, so that one word tells the snapshot all */
    uint64_t opened_at;
    uint64_t calls;
    int32_t until_reading; /* instances that a source lets pass unseen before the next */
    uint8_t instance;
    bool muted; /* by --only-region or --skip-region */
    bool skipped, in_only;
    bool is_past_limit; /* an (other) node, or made from the reserve */

    struct index *lasting_sites;
    struct region *next;
    uint32_t number; /* within its thread; parents have lower ones */
    uint32_t depth;
    uint64_t id;       /* of the open instance, for the kinds that have one */
    uint64_t ended_at; /* set by another thread that ends the open instance */
    uint64_t folded;   /* instances open inside an (other) node */
    uint64_t overlapped_mpi_ticks;
    uint64_t earlier_threads, calls_at_hand_over;
};

/* Matches no key and has no sites. */
extern struct region region_none;

/* A key is a marker of 8 bits, a domain of 24 and a name of 32, from the top down. */
enum { KEY_MARKER_SHIFT = 56, KEY_DOMAIN_SHIFT = 32, KEY_DOMAIN_MASK = 0xffffff };

HOT_INLINE uint64_t region_key(enum marker marker, uint32_t domain, uint32_t name)
{
    return (uint64_t)marker << KEY_MARKER_SHIFT | (uint64_t)domain << KEY_DOMAIN_SHIFT | name;
}

static inline enum marker region_key_marker(uint64_t key)
{
    return (enum marker)(key >> KEY_MARKER_SHIFT);
}

static inline uint32_t region_key_name(uint64_t key)
{
    return (uint32_t)key;
}

static inline enum marker region_marker(const struct region *region)
{
    return region_key_marker(region->key);
}

static inline uint32_t region_domain(const struct region *region)
{
    return (uint32_t)(region->key >> KEY_DOMAIN_SHIFT) & KEY_DOMAIN_MASK;
}

static inline uint32_t region_name(const struct region *region)
{
    return region_key_name(region->key);
}

/* Its time so far, the open instance included. Any thread may ask. */
uint64_t region_ticks(const struct region *region);

/* The child of `parent` for the key, made on first use; NULL if memory ran out. Past a limit it
 * is an (other) node, which may be `parent` itself. */
struct region *region_child(struct thread *thread, struct region *parent, uint64_t key);

void region_begin(struct thread *thread, uint64_t key, uint64_t id);

/* What an end marker says about the instance that it ends. */
struct region_match {
    uint64_t key; /* a name of 0 matches any name */
    bool by_id;
    uint64_t id;
};

/* The innermost open instance that matches, or NULL. Any thread may ask. */
struct region *region_find_open(const struct thread *thread, struct region_match match);

/* Ends that instance, which need not be the innermost one. False if there is none. */
bool region_end(struct thread *thread, struct region_match match);

/* Ends it on whichever other thread has it open. False if none has. */
bool region_end_elsewhere(struct region_match match);

/* Applies the ends that other threads have left, and notices closed libraries. Call it when
 * thread->attention is set. */
void regions_attend(struct thread *thread);

bool regions_create_root(struct thread *thread);
void regions_open_root(struct thread *thread);
void regions_close_all(struct thread *thread);
/* Prepares an exited thread's tree for the next thread. */
void regions_hand_over(struct thread *thread);

/* Out of line, to keep the loop over the sources out of every marker. */
void region_report_change(struct thread *thread, uint64_t now);

HOT_INLINE void region_become(struct thread *thread, struct region *region, uint64_t now)
{
    PUBLISH(thread->region, region);
    polling_end(&thread->polling);
    if (UNLIKELY(thread->is_followed))
        region_report_change(thread, now);
}

HOT_INLINE void region_open_at(struct thread *thread, struct region *region, uint64_t now)
{
    POKE(region->opened_at, now);
    BUMP(region->ticks, -now);
    region_become(thread, region, now);
}

HOT_INLINE void region_close_at(struct thread *thread, struct region *region, uint64_t now)
{
    BUMP(region->ticks, now);
    region_become(thread, region->parent, now);
}

/* The common case of region_begin(); false if that is needed after all. */
HOT_INLINE bool region_try_begin(struct thread *thread, uint64_t key)
{
    struct region *parent = thread->region, *region = parent->recent_child;
    if (UNLIKELY(PEEK(thread->attention)))
        return false;
    if (region->key != key) {
        if (UNLIKELY(!(region = index_find(parent->children, key))))
            return false;
        parent->recent_child = region;
    }
    uint64_t word = PEEK(clock_word);
    bool is_in_known_pause = word == thread->quiet_word;
    if (is_in_known_pause) {
        POKE(region->instance, INSTANCE_UNCOUNTED);
        region_open_at(thread, region, clock_value_of(word));
        return true;
    }
    if (UNLIKELY(word & CLOCK_FLAGS || region->until_reading <= 0))
        return false;
    uint64_t now = clock_cycles() - word;
    if (UNLIKELY(PEEK(clock_word) != word))
        return false;
    region->until_reading--;
    BUMP(region->calls, 1);
    region_open_at(thread, region, now);
    return true;
}

/* The common case of region_end() for a task of the domain; false if that is needed after all. */
HOT_INLINE bool region_try_end_task(struct thread *thread, uint32_t domain)
{
    struct region *region = thread->region;
    uint64_t word = PEEK(clock_word);
    bool is_task_of_domain = region->key >> KEY_DOMAIN_SHIFT == domain; /* MARKER_TASK is 0 */
    if (UNLIKELY(!is_task_of_domain || PEEK(thread->attention)))
        return false;
    if (region->instance == INSTANCE_UNCOUNTED && clock_stands_at(word, region->opened_at)) {
        POKE(region->instance, 0);
        region_close_at(thread, region, region->opened_at);
        return true;
    }
    if (UNLIKELY((word & CLOCK_FLAGS) | region->instance))
        return false;
    uint64_t now = clock_cycles() - word;
    if (UNLIKELY(PEEK(clock_word) != word || now - region->opened_at >= reading_worthwhile_ticks))
        return false;
    region_close_at(thread, region, now);
    return true;
}

#endif
