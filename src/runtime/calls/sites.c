#include "src/runtime/calls/sites.h"

#include <errno.h>

#include "src/runtime/base/notes.h"
#include "src/runtime/calls/bindings.h"
#include "src/runtime/calls/tail_calls.h"
#include "src/runtime/regions/regions.h"

enum { SITES_PER_THREAD = 32768 };

static struct site *create(struct thread *thread, const struct function *function, uint64_t key,
                           struct code_address address, bool silent)
{
    struct region *region = thread->region;
    size_t size = sizeof(struct site) + site_cell_count(function) * sizeof(struct cell *);
    struct site *site = index_add_new(&region->sites, &thread->arena, key, size);
    if (!site)
        return NULL;
    site->silent = silent || region->muted;
    site->thread = thread;
    site->peer_index = site->blocked_index = &index_empty;
    site->region = region;
    site->function = function;
    site->address = address;
    site->number = thread->site_count++;
    LIST_PUSH(thread->sites, site);
    return site;
}

static struct site *find_folded(struct thread *thread, const struct function *function)
{
    NOTE_ONCE("Call sites past %d on a thread are folded into (other).", SITES_PER_THREAD);
    uint64_t key = site_key(1, function->id);
    struct site *site = index_find(thread->region->sites, key);
    return site ? site : create(thread, function, key, (struct code_address){0}, false);
}

static struct site *find_or_create(struct thread *thread, const struct function *function,
                                   uintptr_t return_address, uintptr_t frame)
{
    bool stray =
        function->traits & FUNCTION_QUERY && bindings_made_query(function->name, return_address);
    uintptr_t caller =
        stray || !frame ? return_address : bindings_unwind(thread, return_address, frame);
    uint64_t key = site_key(caller, function->id);
    struct site *site = index_find(thread->region->sites, key);
    if (site)
        return site;
    if (thread->site_count >= SITES_PER_THREAD && !stray)
        return find_folded(thread, function);
    struct code_address address = tail_calls_locate_caller(caller);
    return create(thread, function, key, address,
                  stray || (address.module && address.module->is_openmp));
}

struct site *site_find(struct thread *thread, const struct function *function,
                       uintptr_t return_address, uintptr_t frame)
{
    int saved_errno = errno;
    struct site *site = find_or_create(thread, function, return_address, frame);
    errno = saved_errno;
    return site;
}

struct cell *site_add_cell(struct thread *thread, struct site *site, unsigned size_class)
{
    static struct cell dropped;
    struct cell *cell = arena_take(&thread->arena, sizeof *cell), *earlier = NULL;
    if (!cell)
        return &dropped;
    return __atomic_compare_exchange_n(&site->cells[size_class], &earlier, cell, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
               ? cell
               : earlier;
}

struct peer *site_add_peer(struct site *site, uint32_t rank, enum peer_direction direction)
{
    static struct peer dropped;
    struct peer *peer = index_add_new(&site->peer_index, &site->thread->arena,
                                      peer_key(rank, direction), sizeof *peer);
    if (!peer)
        return &dropped;
    peer->rank = rank;
    peer->direction = direction;
    LIST_PUSH(site->peers, peer);
    return peer;
}

void site_amend(struct thread *thread, struct site *site, unsigned size_class, struct tally change)
{
    struct cell *cell = site_cell(thread, site, size_class);
    if (site->thread == thread) {
        BUMP(cell->own.calls, change.calls);
        BUMP(cell->own.ticks, change.ticks);
        BUMP(cell->own.sent, change.sent);
        BUMP(cell->own.received, change.received);
    } else {
        ATOMIC_ADD(cell->foreign.calls, change.calls);
        ATOMIC_ADD(cell->foreign.ticks, change.ticks);
        ATOMIC_ADD(cell->foreign.sent, change.sent);
        ATOMIC_ADD(cell->foreign.received, change.received);
    }
}
