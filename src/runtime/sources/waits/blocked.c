#include "src/runtime/sources/waits/blocked.h"

#include "src/runtime/core/thread_part.h"

enum { ENTRIES_PER_THREAD = 65536 };

/* What tells a site's entries apart. */
struct blocked_key {
    uint32_t peer;
    uint8_t size_class;
    uint8_t kind; /* enum blocked_kind */
};

struct blocked_entry {
    struct blocked_entry *next;
    struct blocked_key key;
    uint64_t calls, messages; /* in parts of BLOCKED_CALL */
    uint64_t ticks, shortest_ticks;
    uint64_t bytes, bytes_sent;
};

struct site_blocking {
    struct blocked_entry *entries;
    struct index *by_key;
};

static struct thread_blocking *blocking_of(const struct thread *thread)
{
    return source_thread_state(&waits_source, thread);
}

void blocked_prepare_thread(struct thread *thread)
{
    blocking_of(thread)->by_site = &index_empty;
}

static bool is_among(const struct awaited *awaited, uint32_t peer)
{
    for (size_t i = 0; i < awaited->count; i++)
        if (awaited->peers[i] == peer)
            return true;
    return false;
}

/* A call that both sends and receives is taken to have waited for its senders. */
void blocked_add_message(struct thread *thread, int peer, bool is_receive, uint64_t bytes)
{
    struct awaited *awaited = &blocking_of(thread)->awaited;
    awaited->bytes += bytes;
    awaited->bytes_sent += is_receive ? 0 : bytes;
    awaited->messages++;
    if (peer < 0 || (awaited->has_receives && !is_receive))
        return;
    if (is_receive && !awaited->has_receives)
        awaited->count = 0;
    awaited->has_receives = is_receive;
    if (!is_among(awaited, (uint32_t)peer) && awaited->count < BLOCKED_PEERS_MAX)
        awaited->peers[awaited->count++] = (uint32_t)peer;
}

/* Both are NULL if memory ran out, and the second also past the limit. */
static struct site_blocking *obtain_site(struct site *site)
{
    struct thread_blocking *blocking = blocking_of(site->thread);
    struct site_blocking *own = index_find(blocking->by_site, (uintptr_t)site);
    if (own)
        return own;
    own = arena_take(&site->thread->arena, sizeof *own);
    if (!own)
        return NULL;
    own->by_key = &index_empty;
    return index_set(&blocking->by_site, &site->thread->arena, (uintptr_t)site, (uintptr_t)own)
               ? own
               : NULL;
}

static struct blocked_entry *obtain_entry(struct thread *thread, struct site_blocking *own,
                                          struct blocked_key key, uint64_t first_ticks)
{
    struct thread_blocking *blocking = blocking_of(thread);
    if (!own)
        return NULL;
    uint64_t number =
        ((uint64_t)key.peer << 2 * CHAR_BIT | key.size_class << CHAR_BIT | key.kind) + 1;
    struct blocked_entry *entry = index_find(own->by_key, number);
    if (entry || blocking->entry_count >= ENTRIES_PER_THREAD)
        return entry;
    entry = index_add_new(&own->by_key, &thread->arena, number, sizeof *entry);
    if (!entry)
        return NULL;
    entry->key = key;
    entry->shortest_ticks = first_ticks;
    blocking->entry_count++;
    LIST_PUSH(own->entries, entry);
    return entry;
}

/* Adds one of `shares` equal shares of a call. The entry may be NULL. */
static void charge(struct blocked_entry *entry, const struct awaited *awaited, uint64_t ticks,
                   uint64_t shares)
{
    if (!entry)
        return;
    BUMP(entry->calls, BLOCKED_CALL / shares);
    BUMP(entry->ticks, ticks / shares);
    BUMP(entry->bytes, awaited->bytes / shares);
    BUMP(entry->bytes_sent, awaited->bytes_sent / shares);
    BUMP(entry->messages, awaited->messages * BLOCKED_CALL / shares);
    POKE(entry->shortest_ticks, SMALLER(entry->shortest_ticks, ticks));
}

static __attribute__((noinline)) void charge_peers(struct site *site, const struct awaited *awaited,
                                                   uint64_t ticks)
{
    struct site_blocking *own = obtain_site(site);
    struct blocked_key key = {.size_class = (uint8_t)size_class_of(awaited->bytes),
                              .kind = awaited->count > 1 ? BLOCKED_ON_SEVERAL : BLOCKED_ON_ONE};
    for (size_t i = 0; i < awaited->count; i++) {
        key.peer = awaited->peers[i];
        charge(obtain_entry(site->thread, own, key, ticks), awaited, ticks, awaited->count);
    }
}

void blocked_on_peers(struct site *site, uint64_t ticks)
{
    struct awaited *awaited = &blocking_of(site->thread)->awaited;
    if (ticks >= thread_long_call_ticks && awaited->count > 0)
        charge_peers(site, awaited, ticks);
    awaited->count = 0;
    awaited->has_receives = false;
    awaited->bytes = awaited->bytes_sent = awaited->messages = 0;
}

void blocked_on_collective(struct site *site, uint64_t ticks)
{
    static const struct awaited no_messages;
    struct blocked_key key = {.kind = BLOCKED_IN_COLLECTIVE};
    charge(obtain_entry(site->thread, obtain_site(site), key, ticks), &no_messages, ticks, 1);
}

void blocked_add_rows(const struct thread_part *part, const struct site *site, size_t site_row,
                      uint64_t calls, uint64_t time_ns)
{
    if (!site->is_timed)
        return;
    /* Any call of a blocking collective may have waited, so its totals serve as they are. */
    if (site->function->traits & FUNCTION_COLLECTIVE && calls) {
        struct blocked_row row = {.site = site_row,
                                  .kind = BLOCKED_IN_COLLECTIVE,
                                  .calls = calls * BLOCKED_CALL,
                                  .time_ns = time_ns};
        snapshot_add_row(part->snapshot, SECTION_BLOCKED, &row, (uintptr_t)site);
    }
    struct site_blocking *own =
        index_find(ACQUIRE(blocking_of(part->thread)->by_site), (uintptr_t)site);
    if (!own)
        return;
    FOR_LIST (entry, own->entries) {
        struct blocked_row row = {.site = site_row,
                                  .kind = entry->key.kind,
                                  .peer = entry->key.peer,
                                  .size_class = entry->key.size_class,
                                  .calls = PEEK(entry->calls),
                                  .time_ns = clock_sum_to_ns(PEEK(entry->ticks)),
                                  .bytes = PEEK(entry->bytes),
                                  .shortest_ns = clock_sum_to_ns(PEEK(entry->shortest_ticks)),
                                  .bytes_sent = PEEK(entry->bytes_sent),
                                  .messages = PEEK(entry->messages)};
        snapshot_add_row(part->snapshot, SECTION_BLOCKED, &row, (uintptr_t)entry);
    }
}
