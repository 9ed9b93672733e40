#include "src/runtime/assembly/output/call_rows.h"

#include "src/format/subtraction.h"
#include "src/runtime/core/calls/call.h"
#include "src/runtime/core/process.h"

/* A site whose rows are being added. */
struct site_part {
    struct snapshot *snapshot;
    const struct site *site;
    size_t row;
    uint64_t calls, time_ns; /* in its rows so far */
};

static const struct site *site_being_called(const struct thread *thread)
{
    return ACQUIRE(thread->call_frame) ? PEEK(thread->call_site) : NULL;
}

struct whereabouts call_rows_locate(const struct thread *thread)
{
    struct whereabouts whereabouts;
    whereabouts.site = site_being_called(thread);
    whereabouts.call_start = PEEK(thread->call_start);
    whereabouts.region = ACQUIRE(thread->region);
    return whereabouts;
}

static void add_calls(struct site_part *part, struct call_row row, uintptr_t identity)
{
    row.site = part->row;
    if (!part->site->is_timed)
        row.time_ns = 0;
    part->calls += row.calls;
    part->time_ns += row.time_ns;
    if (row.calls)
        snapshot_add_row(part->snapshot, SECTION_CALLS, &row, identity);
}

/* What the owner has counted, and what other threads have changed since. */
#define CELL_TOTAL(cell, field) (PEEK((cell)->own.field) + PEEK((cell)->foreign.field))

static void add_returned_calls(struct site_part *part)
{
    const struct site *site = part->site;
    for (size_t size_class = 0; size_class < site_cell_count(site->function); size_class++) {
        const struct cell *cell = ACQUIRE(site->cells[size_class]);
        if (!cell)
            continue;
        struct call_row row = {.size_class = size_class,
                               .calls = CELL_TOTAL(cell, calls),
                               .time_ns = clock_sum_to_ns(CELL_TOTAL(cell, ticks)),
                               .bytes_sent = CELL_TOTAL(cell, sent),
                               .bytes_received = CELL_TOTAL(cell, received)};
        /* We may see another thread complete a receive before we see it posted. */
        int64_t unknown = (int64_t)CELL_TOTAL(cell, unknown);
        row.unknown_receives = unknown > 0 ? (uint64_t)unknown : 0;
        add_calls(part, row, (uintptr_t)cell);
    }
}

/* Their sizes are not known, since only a call's return tells them. */
static void add_unreturned_calls(struct site_part *part, uint64_t calls, uint64_t ticks,
                                 uintptr_t identity)
{
    struct call_row row = {
        .size_class = SIZE_CLASS_NONE, .calls = calls, .time_ns = clock_sum_to_ns(ticks)};
    if (part->site->function->traits & FUNCTION_RECEIVES)
        row.unknown_receives = calls;
    add_calls(part, row, identity);
}

static void add_interrupted_calls(struct site_part *part)
{
    const struct site *site = part->site;
    add_unreturned_calls(part, PEEK(site->interrupted.calls), PEEK(site->interrupted.ticks),
                         (uintptr_t)&site->interrupted);
}

static void add_open_call(struct site_part *part, const struct whereabouts *whereabouts)
{
    const struct site *site = part->site;
    if (site != whereabouts->site || site->silent || !site->is_timed)
        return;
    /* One that has ended meanwhile is in its cell, or about to be. */
    bool is_still_open = site == site_being_called(site->thread) &&
                         PEEK(site->thread->call_start) == whereabouts->call_start;
    uint64_t ticks = difference(clock_now(), whereabouts->call_start);
    if (is_still_open && ticks)
        add_unreturned_calls(part, 1, ticks,
                             open_call_identity((uintptr_t)site, whereabouts->call_start));
}

static void add_peers(const struct site_part *part)
{
    FOR_LIST (peer, part->site->peers) {
        bool is_fetched = peer->direction == PEER_FETCHED_FROM;
        struct peer_row row = {.site = part->row,
                               .from = is_fetched ? peer->rank : process_rank(),
                               .to = is_fetched ? process_rank() : peer->rank,
                               .messages =
                                   difference(PEEK(peer->messages), PEEK(peer->cancelled_messages)),
                               .bytes = difference(PEEK(peer->bytes), PEEK(peer->cancelled_bytes))};
        if (row.messages)
            snapshot_add_row(part->snapshot, SECTION_PEERS, &row, (uintptr_t)peer);
    }
}

static size_t add_site(const struct thread_part *part, const struct site *site)
{
    struct site_row row = {.region = part_region_row(part, site->region),
                           ADDRESS_FIELDS(site->address),
                           .timed = site->is_timed,
                           .number = site->number,
                           .function = site->function->name};
    return snapshot_add_row(part->snapshot, SECTION_SITES, &row, (uintptr_t)site);
}

uint64_t call_rows_add(const struct thread_part *part, const struct site *sites,
                       const struct whereabouts *whereabouts, bool with_details)
{
    uint64_t root_mpi_ns = 0;
    for (const struct site *site = sites; site; site = site->next) {
        if (site->function->traits & FUNCTION_NOT_MPI)
            continue;
        struct site_part own = {
            .snapshot = part->snapshot, .site = site, .row = add_site(part, site)};
        add_returned_calls(&own);
        if (with_details) {
            add_peers(&own);
            TELL_SOURCES(add_site_rows, part, site, own.row, own.calls, own.time_ns);
        }
        add_interrupted_calls(&own);
        add_open_call(&own, whereabouts);
        if (!site->region->parent)
            root_mpi_ns += own.time_ns;
    }
    return root_mpi_ns;
}

/* A thread that is polling is as much in its call between two polls as during one, even if it reads
 * MPI's clock there. */
static bool is_polling(const struct thread *thread, const struct site *open,
                       const struct site *polled, uint64_t now)
{
    enum { STILL_POLLING_NS = 50000000 };
    uint64_t last_poll = PEEK(thread->polling.ended_at);
    bool has_just_polled = last_poll && clock_to_ns(difference(now, last_poll)) < STILL_POLLING_NS;
    bool is_in_other_call = open && open != polled && open->is_timed;
    return has_just_polled && !is_in_other_call;
}

void call_rows_add_position(const struct thread_part *part, const struct whereabouts *whereabouts)
{
    const struct thread *thread = part->thread;
    if (!whereabouts->region)
        return;
    uint64_t now = clock_now(), since = whereabouts->call_start;
    const struct site *site = whereabouts->site, *polled = PEEK(thread->calls.polled_site);
    if (is_polling(thread, site, polled, now)) {
        site = polled;
        since = PEEK(thread->polling.first_at);
    }
    if (!site)
        since = PEEK(whereabouts->region->opened_at);

    struct code_address address = site ? site->address : (struct code_address){0};
    struct position_row row = {.region = part_region_row(part, whereabouts->region),
                               ADDRESS_FIELDS(address),
                               .function = site ? site->function->name : NULL};
    if (!site || site->is_timed)
        row.duration_ns = clock_to_ns(difference(now, since));
    if (site && ACQUIRE(call_describe_message))
        PEEK(call_describe_message)(thread, site, &row);
    snapshot_add_row(part->snapshot, SECTION_POSITIONS, &row, 0);
}
