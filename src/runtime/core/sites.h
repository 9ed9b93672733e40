/* A site is one function, called from one place, within one region. For MPI's functions it holds
 * the totals by message size and by peer; a source uses it as the key of its own tables. */
#ifndef HPCPROF_RUNTIME_SITES_H
#define HPCPROF_RUNTIME_SITES_H

#include "src/runtime/base/modules.h"
#include "src/runtime/core/thread.h"

enum function_trait {
    FUNCTION_UNTIMED = 1 << 0,    /* never blocks, so it is only counted */
    FUNCTION_QUERY = 1 << 1,      /* bindings also call it for their own needs */
    FUNCTION_SIZED = 1 << 2,      /* moves bytes */
    FUNCTION_COLLECTIVE = 1 << 3, /* and blocking */
    FUNCTION_NOT_MPI = 1 << 4,    /* see outside_calls.h; its sites get no rows */
    FUNCTION_NAMES_PEER = 1 << 5, /* sets the thread's envelope */
    FUNCTION_COMPLETES = 1 << 6,  /* waits for or tests requests, in the thread's room */
    FUNCTION_RECEIVES = 1 << 7,   /* knows what it has received only when it returns */
};

struct function {
    const char *name;
    uint16_t id, traits;
};

struct tally {
    uint64_t calls, ticks, sent, received;
    uint64_t unknown; /* receives whose status has not been seen */
};

struct cell {
    struct tally own;
    struct tally foreign; /* changed, atomically, by threads that complete the owner's requests */
};

enum peer_direction {
    PEER_SENT_TO,
    PEER_FETCHED_FROM,
};

struct peer {
    uint64_t messages, bytes;
    uint64_t cancelled_messages, cancelled_bytes; /* atomic: any thread may cancel */
    uint32_t rank;
    enum peer_direction direction;
    struct peer *next;
};

struct site {
    bool silent;        /* in a muted region, or a binding's own query */
    uint8_t long_waits; /* above 0 while its recent calls have been long */
    struct thread *thread;
    struct index *peer_index;
    struct peer *peers;
    uint64_t ticks_at_success; /* of a polling site, when a poll last found something */
    struct {
        uint64_t calls, ticks;
    } interrupted; /* calls that were left without returning; see interruptions.h */
    uint32_t number;
    bool is_timed; /* not if its function is untimed, or it came after the measured span */
    const struct region *region;
    const struct function *function;
    struct code_address address;
    struct site *next;
    struct cell *cells[]; /* by size class; just one unless the function is sized */
};

static inline size_t site_cell_count(const struct function *function)
{
    return function->traits & FUNCTION_SIZED ? SIZE_CLASSES : 1;
}

HOT_INLINE uint64_t site_key(uintptr_t return_address, unsigned function_id)
{
    return (uint64_t)return_address << UNUSED_ADDRESS_BITS | function_id;
}

/* Classes are powers of two, from 1 for no bytes; see SIZE_CLASSES. For n bytes that is the number
 * of bits in 4n - 1. */
HOT_INLINE unsigned size_class_of(uint64_t bytes)
{
    return 64 - (unsigned)__builtin_clzll(LIKELY(bytes) ? 4 * bytes - 1 : 1);
}

/* The site of a call that the fast paths do not know.
 * `frame` is the wrapper's frame address. NULL if memory ran out. */
struct site *site_find(struct thread *thread, const struct function *function,
                       uintptr_t return_address, uintptr_t frame);

/* The site of a call of a function outside MPI, known already or not; it gives the function its id.
 * `frame` may be 0. NULL if memory ran out. */
struct site *site_of_call(struct thread *thread, struct function *function,
                          uintptr_t return_address, uintptr_t frame);

/* Has each thread call sites_check_modules() before its next call. For after a dlclose. */
void sites_note_unload(void);

/* Forgets what the thread knows about the addresses of libraries that have been closed. */
void sites_check_modules(struct thread *thread);

/* Sends the thread's later calls to new sites, which are not timed. For MPI_Finalize. */
void sites_end_span(struct thread *thread);

/* These two never fail: without memory they return a place whose content is dropped. */
RARELY_CALLED struct cell *site_add_cell(struct thread *thread, struct site *site,
                                         unsigned size_class);
RARELY_CALLED struct peer *site_add_peer(struct site *site, uint32_t rank,
                                         enum peer_direction direction);

HOT_INLINE struct cell *site_cell(struct thread *thread, struct site *site, unsigned size_class)
{
    struct cell *cell = ACQUIRE(site->cells[size_class]);
    return LIKELY(cell) ? cell : site_add_cell(thread, site, size_class);
}

/* Never 0. */
HOT_INLINE uint64_t peer_key(uint32_t rank, enum peer_direction direction)
{
    return (uint64_t)rank * 2 + direction + 1;
}

HOT_INLINE struct peer *site_count_message(struct site *site, uint32_t rank,
                                           enum peer_direction direction, uint64_t bytes)
{
    struct peer *peer = index_find(site->peer_index, peer_key(rank, direction));
    if (UNLIKELY(!peer))
        peer = site_add_peer(site, rank, direction);
    BUMP(peer->messages, 1);
    BUMP(peer->bytes, bytes);
    return peer;
}

/* Changes what a site has counted, from any thread; amounts wrap around to subtract. */
void site_amend(struct thread *thread, struct site *site, unsigned size_class, struct tally change);

#endif
