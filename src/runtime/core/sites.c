#include "src/runtime/core/sites.h"

#include <errno.h>

#include "src/runtime/base/notes.h"
#include "src/runtime/base/tail_calls.h"
#include "src/runtime/core/bindings.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/threads.h"

/* The reserve is for the regions that are kept past their own limit. */
enum { SITES_PER_THREAD = 32768, SITES_IN_RESERVE = 8192 };

static bool is_timed_now(const struct function *function)
{
    return !(function->traits & FUNCTION_UNTIMED) && !(process_flags() & PROCESS_FINALIZED);
}

/* A region also knows each site by what it stands for, wherever its library may be loaded. */
static uint64_t lasting_key(const struct function *function, struct code_address address,
                            bool silent)
{
    uint64_t facts[] = {(uintptr_t)address.module, address.offset, address.kind, silent,
                        is_timed_now(function),    function->id};
    return index_key_of_hash(hash_bytes(HASH_SEED, facts, sizeof facts));
}

static struct site *create(struct thread *thread, const struct function *function,
                           struct code_address address, bool silent)
{
    struct region *region = thread->region;
    size_t size = sizeof(struct site) + site_cell_count(function) * sizeof(struct cell *);
    struct site *site = index_add_new(&region->lasting_sites, &thread->arena,
                                      lasting_key(function, address, silent), size);
    if (!site)
        return NULL;
    site->silent = silent || region->muted;
    site->is_timed = is_timed_now(function);
    site->thread = thread;
    site->peer_index = &index_empty;
    site->region = region;
    site->function = function;
    site->address = address;
    site->number = thread->site_count++;
    LIST_PUSH(thread->sites, site);
    return site;
}

static struct site *find_lasting(struct thread *thread, const struct function *function,
                                 struct code_address address, bool silent)
{
    return index_find(thread->region->lasting_sites, lasting_key(function, address, silent));
}

static struct site *obtain(struct thread *thread, const struct function *function,
                           struct code_address address, bool silent)
{
    struct site *site = find_lasting(thread, function, address, silent);
    return site ? site : create(thread, function, address, silent);
}

static bool has_room(const struct thread *thread)
{
    uint32_t reserve = thread->region->is_past_limit ? SITES_IN_RESERVE : 0;
    return LARGER(thread->site_count, thread->calls.links_made) < SITES_PER_THREAD + reserve;
}

static struct site *find_folded(struct thread *thread, const struct function *function)
{
    NOTE_ONCE("Call sites past %d on a thread are folded into (other).", SITES_PER_THREAD);
    return obtain(thread, function, (struct code_address){0}, false);
}

/* One return address under which a region's fast path finds a site. A site has several if it is a
 * tail call, or if its library has been loaded in several places. */
struct site_link {
    struct site_link *next;
    struct region *region;
    uint64_t key;
    const struct module *caller, *callee; /* loaded at that address, and where the site is */
};

static struct site_link *new_link(struct thread *thread)
{
    struct call_state *calls = &thread->calls;
    struct site_link *link = calls->spare_links;
    if (link) {
        calls->spare_links = link->next;
        return link;
    }
    link = arena_take(&thread->arena, sizeof *link);
    if (link)
        calls->links_made++;
    return link;
}

static void link_site(struct thread *thread, struct site *site, uintptr_t return_address)
{
    struct site_link *link = new_link(thread);
    if (!link)
        return;
    *link = (struct site_link){.next = thread->calls.links,
                               .region = thread->region,
                               .key = site_key(return_address, site->function->id),
                               .caller = module_at(return_address - 1),
                               .callee = site->address.module};
    thread->calls.links = link;
    index_set(&thread->region->sites, &thread->arena, link->key, (uintptr_t)site);
}

/* For a return address in the user's code that the region has not seen. Finding its module takes
 * the loader's lock. */
static struct site *add_site_at(struct thread *thread, const struct function *function,
                                uintptr_t caller, bool is_silent)
{
    /* A callback that ends by jumping to MPI leaves our own return address, the same for all. */
    if (thread->calls.callback && module_is_ours(caller))
        return obtain(thread, function, module_locate(thread->calls.callback, ADDRESS_TAIL_CALL),
                      false);
    struct code_address address = tail_calls_locate_caller(caller);
    bool is_runtimes_own = address.module && address.module->is_openmp;
    struct site *site = obtain(thread, function, address, is_silent || is_runtimes_own);
    if (site)
        link_site(thread, site, caller);
    return site;
}

/* A query that a binding makes for itself gets a silent site of its own, there in the binding. Any
 * other call is traced back through the bindings to the user's code. */
static struct site *find_or_create(struct thread *thread, const struct function *function,
                                   uintptr_t return_address, uintptr_t frame)
{
    bool is_bindings_query =
        function->traits & FUNCTION_QUERY && bindings_made_query(function->name, return_address);
    uintptr_t caller = return_address;
    if (frame && !is_bindings_query)
        caller = bindings_unwind(thread, return_address, frame);
    struct site *site = index_find(thread->region->sites, site_key(caller, function->id));
    if (site)
        return site;
    if (!has_room(thread) && !is_bindings_query)
        return find_folded(thread, function);
    return add_site_at(thread, function, caller, is_bindings_query);
}

static void unlink_site(struct thread *thread, struct site_link **place)
{
    struct site_link *link = *place;
    index_set(&link->region->sites, &thread->arena, link->key, 0);
    *place = link->next;
    link->next = thread->calls.spare_links;
    thread->calls.spare_links = link;
}

void sites_end_span(struct thread *thread)
{
    thread_hold_outside_calls(thread);
    while (thread->calls.links)
        unlink_site(thread, &thread->calls.links);
    thread_release_outside_calls(thread);
}

void sites_note_unload(void)
{
    FOR_LIST (thread, threads)
        PUBLISH(thread->attention, 1);
}

/* Asking the loader is slow, and most sites share a few modules. */
enum { MODULES_REMEMBERED = 64 };

static bool is_loaded(const struct module *module, const struct module **loaded)
{
    if (!module || module->is_executable)
        return module != NULL;
    const struct module **known = &loaded[module->number % MODULES_REMEMBERED];
    if (*known != module && module_at(module->start) == module)
        *known = module;
    return *known == module;
}

void sites_check_modules(struct thread *thread)
{
    uint64_t unloads = ACQUIRE(module_unloads);
    if (thread->calls.unloads == unloads)
        return;
    int saved_errno = errno;
    thread_hold_outside_calls(thread);
    thread->calls.unloads = unloads;
    const struct module *loaded[MODULES_REMEMBERED] = {0};
    for (struct site_link **place = &thread->calls.links; *place;)
        if (is_loaded((*place)->caller, loaded) && is_loaded((*place)->callee, loaded))
            place = &(*place)->next;
        else
            unlink_site(thread, place);
    index_clear_values(thread->binding_frames);
    index_clear_values(thread->function_names);
    index_clear_values(thread->calls.inner_callers);
    thread_release_outside_calls(thread);
    errno = saved_errno;
}

struct site *site_find(struct thread *thread, const struct function *function,
                       uintptr_t return_address, uintptr_t frame)
{
    int saved_errno = errno;
    thread_hold_outside_calls(thread);
    struct site *site = find_or_create(thread, function, return_address, frame);
    thread_release_outside_calls(thread);
    errno = saved_errno;
    return site;
}

/* MPI's functions are numbered from the bottom, and the others from the top. */
static unsigned id_outside_mpi(struct function *function)
{
    static uint16_t next_id = UINT16_MAX;
    uint16_t none = 0;
    if (!ACQUIRE(function->id))
        __atomic_compare_exchange_n(&function->id, &none, ATOMIC_ADD(next_id, -1), false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return ACQUIRE(function->id);
}

struct site *site_of_call(struct thread *thread, struct function *function,
                          uintptr_t return_address, uintptr_t frame)
{
    unsigned id = id_outside_mpi(function);
    sites_check_modules(thread);
    struct site *site = index_find(thread->region->sites, site_key(return_address, id));
    if (!site && frame)
        site = bindings_known_site(thread, id, return_address, frame);
    return site ? site : site_find(thread, function, return_address, frame);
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
        BUMP(cell->own.unknown, change.unknown);
    } else {
        ATOMIC_ADD(cell->foreign.calls, change.calls);
        ATOMIC_ADD(cell->foreign.ticks, change.ticks);
        ATOMIC_ADD(cell->foreign.sent, change.sent);
        ATOMIC_ADD(cell->foreign.received, change.received);
        ATOMIC_ADD(cell->foreign.unknown, change.unknown);
    }
}
