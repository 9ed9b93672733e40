/* A thread's MPI calls, peers and waits, as rows. */
#include "src/format/subtraction.h"
#include "src/runtime/calls/call.h"
#include "src/runtime/output/thread_part.h"

static void add_call(struct part *part, const struct site *site, struct call_row row,
                     uintptr_t identity)
{
    row.time_ns = site->is_timed ? row.time_ns : 0;
    if (!site->region->parent)
        part->root_mpi_ns += row.time_ns;
    if (row.calls)
        snapshot_add_row(part->snapshot, SECTION_CALLS, &row, identity);
}

static void add_cells(struct part *part, const struct site *site, size_t site_row)
{
    struct blocked_row collective = {site_row, .kind = BLOCKED_IN_COLLECTIVE};
    for (size_t size_class = 0; size_class < site_cell_count(site->function); size_class++) {
        const struct cell *cell = ACQUIRE(site->cells[size_class]);
        if (!cell)
            continue;
        struct call_row row = {
            site_row,
            size_class,
            PEEK(cell->own.calls) + PEEK(cell->foreign.calls),
            clock_sum_to_ns(PEEK(cell->own.ticks) + PEEK(cell->foreign.ticks)),
            PEEK(cell->own.sent) + PEEK(cell->foreign.sent),
            PEEK(cell->own.received) + PEEK(cell->foreign.received),
            (uint64_t)LARGER((int64_t)(PEEK(cell->own.unknown) + PEEK(cell->foreign.unknown)), 0)};
        add_call(part, site, row, (uintptr_t)cell);
        collective.calls += row.calls * BLOCKED_CALL;
        collective.time_ns += row.time_ns;
    }
    if (site->function->traits & FUNCTION_COLLECTIVE && collective.calls && site->is_timed)
        snapshot_add_row(part->snapshot, SECTION_BLOCKED, &collective, (uintptr_t)site);
}

static struct call_row unfinished_calls(const struct site *site, size_t site_row, uint64_t calls,
                                        uint64_t ticks)
{
    return (struct call_row){site_row, SIZE_CLASS_NONE, calls, clock_sum_to_ns(ticks),
                             .unknown_receives =
                                 site->function->traits & FUNCTION_RECEIVES ? calls : 0};
}

static void add_interrupted_calls(struct part *part, const struct site *site, size_t site_row)
{
    add_call(part, site,
             unfinished_calls(site, site_row, PEEK(site->interrupted.calls),
                              PEEK(site->interrupted.ticks)),
             (uintptr_t)&site->interrupted);
}

/* A call that has ended meanwhile is in its cell, or about to be. */
static void add_open_call(struct part *part, const struct site *site, size_t site_row)
{
    if (site != site_being_called(part->thread) || !site->is_timed ||
        PEEK(part->thread->call_start) != part->open_since)
        return;
    uint64_t ticks = difference(clock_now(), part->open_since);
    add_call(part, site, unfinished_calls(site, site_row, ticks > 0, ticks),
             open_call_identity((uintptr_t)site, part->open_since));
}

static void add_peers(struct part *part, const struct site *site, size_t site_row)
{
    FOR_LIST (peer, site->peers) {
        bool fetched = peer->direction == PEER_FETCHED_FROM;
        struct peer_row row = {site_row, fetched ? peer->rank : part->rank,
                               fetched ? part->rank : peer->rank,
                               difference(PEEK(peer->messages), PEEK(peer->cancelled_messages)),
                               difference(PEEK(peer->bytes), PEEK(peer->cancelled_bytes))};
        if (row.messages)
            snapshot_add_row(part->snapshot, SECTION_PEERS, &row, (uintptr_t)peer);
    }
    if (!site->is_timed)
        return;
    FOR_LIST (blocked, site->blocked)
        snapshot_add_row(part->snapshot, SECTION_BLOCKED,
                         &(struct blocked_row){
                             site_row, blocked->kind, blocked->peer, blocked->size_class,
                             PEEK(blocked->calls), clock_sum_to_ns(PEEK(blocked->ticks)),
                             PEEK(blocked->bytes), clock_sum_to_ns(PEEK(blocked->shortest_ticks)),
                             PEEK(blocked->bytes_sent), PEEK(blocked->messages)},
                         (uintptr_t)blocked);
}

void part_add_calls(struct part *part)
{
    for (const struct site *site = part->sites; site; site = site->next) {
        if (site->function->traits & FUNCTION_LOCK)
            continue;
        size_t row = snapshot_add_row(
            part->snapshot, SECTION_SITES,
            &(struct site_row){part_region_row(part, site->region), site->address.kind,
                               module_row_of(site->address), site->address.offset, site->is_timed,
                               site->number, site->function->name},
            (uintptr_t)site);
        add_cells(part, site, row);
        add_interrupted_calls(part, site, row);
        if (site == part->open_site && !site->silent)
            add_open_call(part, site, row);
        if (part->extent == SNAPSHOT_ALL)
            add_peers(part, site, row);
    }
}

/* A thread that is polling is as much in its call between two polls as during one, even if it reads
 * MPI's clock there. */
void part_add_position(const struct part *part)
{
    enum { STILL_POLLING_NS = 50000000 };
    const struct thread *thread = part->thread;
    if (!part->open_region)
        return;
    uint64_t now = clock_now(), last_poll = PEEK(thread->polling.ended_at);
    const struct site *site = part->open_site, *polled = PEEK(thread->calls.polled_site);
    bool is_polling = last_poll && clock_to_ns(difference(now, last_poll)) < STILL_POLLING_NS &&
                      (!site || site == polled || !site->is_timed);
    site = is_polling ? polled : site;
    uint64_t since = !site        ? PEEK(part->open_region->opened_at)
                     : is_polling ? PEEK(thread->polling.first_at)
                                  : part->open_since;
    struct code_address address = site ? site->address : (struct code_address){0};
    struct position_row row = {part_region_row(part, part->open_region),
                               address.kind,
                               module_row_of(address),
                               address.offset,
                               site && !site->is_timed ? 0 : clock_to_ns(difference(now, since)),
                               site ? site->function->name : NULL};
    if (site && ACQUIRE(call_describe_message))
        PEEK(call_describe_message)(thread, site, &row);
    snapshot_add_row(part->snapshot, SECTION_POSITIONS, &row, 0);
}
