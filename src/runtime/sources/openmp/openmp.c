#include "src/runtime/sources/openmp/openmp.h"

#include "src/runtime/base/tail_calls.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/thread_part.h"
#include "src/runtime/core/threads.h"

enum { CONSTRUCTS_PER_THREAD = 4096 };

struct openmp_runtime openmp_runtime;
struct openmp_thread openmp_outsider;

static uint64_t place_key(uintptr_t code, const struct region *region)
{
    return (uint64_t)code << UNUSED_ADDRESS_BITS ^ region->number;
}

/* NULL past the limit, or if memory ran out. */
static RARELY_CALLED struct construct *add_construct(struct thread *thread, uintptr_t code,
                                                     enum address_kind kind)
{
    struct openmp_thread *openmp = openmp_of(thread);
    if (openmp->by_place->count >= CONSTRUCTS_PER_THREAD)
        return NULL;
    struct construct *construct = index_add_new(&openmp->by_place, &thread->arena,
                                                place_key(code, thread->region), sizeof *construct);
    if (!construct)
        return NULL;
    construct->region = thread->region;
    construct->address =
        kind == ADDRESS_RETURN ? tail_calls_locate_caller(code) : module_locate(code, kind);
    LIST_PUSH(openmp->constructs, construct);
    return construct;
}

struct team openmp_fork(struct thread *thread, uintptr_t code, enum address_kind kind)
{
    const struct openmp_thread *openmp = openmp_of(thread);
    if (openmp->construct || thread->call_frame || thread->region->muted)
        return (struct team){0};
    struct construct *construct = index_find(openmp->by_place, place_key(code, thread->region));
    if (UNLIKELY(!construct))
        construct = add_construct(thread, code, kind);
    if (!construct)
        return (struct team){0};
    uint64_t now = clock_now();
    if (!clock_stands())
        BUMP(construct->calls, 1);
    POKE(construct->open_since, now);
    return (struct team){.construct = construct, .started_at = now, .mpi_ticks = thread->mpi_ticks};
}

/* A wait is worth readings at its edges only where the construct's executions so far were long. */
static RARELY_CALLED void report_wait_begins(struct thread *thread, struct openmp_thread *openmp)
{
    const struct construct *construct = openmp->construct;
    uint64_t finished = PEEK(construct->calls) - 1;
    bool is_long = PEEK(construct->ticks) >= finished * reading_worthwhile_ticks;
    openmp->wait_kind = is_long ? WAIT_SPINNING : WAIT_SPINNING_BRIEFLY;
    activity_wait_begins(thread, openmp->wait_kind);
}

static RARELY_CALLED void report_wait_ends(struct thread *thread,
                                           const struct openmp_thread *openmp)
{
    activity_wait_ends(thread, openmp->wait_kind);
}

HOT_INLINE void end_work(const struct thread *thread, struct openmp_thread *openmp, uint64_t now)
{
    ATOMIC_ADD(openmp->construct->work[thread->number % WORK_LANES].ticks,
               difference(now, openmp->working_since));
    POKE(openmp->working_since, 0);
}

/* At a barrier, or for the next construct. */
HOT_INLINE void begin_waiting(struct thread *thread, struct openmp_thread *openmp, uint64_t now)
{
    end_work(thread, openmp, now);
    if (thread->wait_label)
        return;
    thread->wait_label = OPENMP_WAIT_LABEL;
    if (activity_is_watched(WATCH_SPINNING))
        report_wait_begins(thread, openmp);
}

HOT_INLINE void end_waiting(struct thread *thread, const struct openmp_thread *openmp)
{
    if (!thread->wait_label)
        return;
    thread->wait_label = NULL;
    if (activity_is_watched(WATCH_SPINNING))
        report_wait_ends(thread, openmp);
}

HOT_INLINE void begin_working(struct thread *thread, struct openmp_thread *openmp)
{
    POKE(openmp->working_since, clock_now());
    end_waiting(thread, openmp);
}

void openmp_member_begins(struct thread *thread, struct construct *construct, unsigned team_size)
{
    struct openmp_thread *openmp = openmp_of(thread);
    POKE(openmp->construct, construct);
    if (team_size)
        POKE(construct->open_team, team_size);
    begin_working(thread, openmp);
}

bool openmp_set_working(struct thread *thread, bool working)
{
    struct openmp_thread *openmp = openmp_of(thread);
    bool was_working = openmp->working_since != 0;
    if (!openmp->construct || working == was_working)
        return was_working;
    if (working)
        begin_working(thread, openmp);
    else
        begin_waiting(thread, openmp, clock_now());
    return was_working;
}

bool openmp_turn_awaited(struct thread *thread)
{
    struct openmp_thread *openmp = openmp_of(thread);
    if (!openmp->working_since)
        return false;
    end_work(thread, openmp, clock_now());
    thread->wait_label = OPENMP_WAIT_LABEL;
    return true;
}

void openmp_turn_taken(struct thread *thread)
{
    thread->wait_label = NULL;
    POKE(openmp_of(thread)->working_since, clock_now());
}

void openmp_join(struct thread *thread, const struct team *team)
{
    struct construct *construct = team->construct;
    if (!construct)
        return;
    struct openmp_thread *openmp = openmp_of(thread);
    uint64_t now = clock_now();
    if (openmp->working_since)
        begin_waiting(thread, openmp, now);
    /* The thread goes on with the serial part, which is neither the team's work nor a wait. */
    if (openmp->construct)
        end_waiting(thread, openmp);
    POKE(openmp->construct, NULL);

    uint64_t ticks = difference(now, team->started_at), size = LARGER(construct->open_team, 1);
    POKE(construct->open_since, 0);
    BUMP(construct->ticks, ticks);
    BUMP(construct->team_ticks, ticks * size);
    BUMP(construct->mpi_ticks, thread->mpi_ticks - team->mpi_ticks);
    POKE(construct->largest_team, LARGER(construct->largest_team, size));
}

static uint64_t work_so_far(const struct construct *construct, uint64_t now)
{
    uint64_t work = 0;
    for (size_t lane = 0; lane < WORK_LANES; lane++)
        work += PEEK(construct->work[lane].ticks);
    FOR_LIST (member, threads) {
        const struct openmp_thread *openmp = openmp_of(member);
        uint64_t since = PEEK(openmp->working_since);
        if (since && PEEK(openmp->construct) == construct)
            work += difference(now, since);
    }
    return work;
}

static void add_construct_row(const struct thread_part *part, const struct construct *construct)
{
    uint64_t now = clock_now(), open_since = PEEK(construct->open_since);
    uint64_t open_ticks = open_since ? difference(now, open_since) : 0;
    uint64_t open_team = PEEK(construct->open_team);
    struct parallel_row row = {
        .region = part_region_row(part, construct->region),
        ADDRESS_FIELDS(construct->address),
        .threads = LARGER(PEEK(construct->largest_team), open_team),
        .calls = LARGER(PEEK(construct->calls), 1),
        .time_ns = clock_to_ns(PEEK(construct->ticks) + open_ticks),
        .team_ns = clock_to_ns(PEEK(construct->team_ticks) + open_ticks * open_team),
        .mpi_ns = clock_sum_to_ns(PEEK(construct->mpi_ticks))};
    row.wait_ns = difference(row.team_ns, clock_to_ns(work_so_far(construct, now)));
    row.gain_ns = in_proportion(row.wait_ns, row.time_ns, row.team_ns);
    if (row.time_ns)
        snapshot_add_row(part->snapshot, SECTION_PARALLEL, &row, (uintptr_t)construct);
}

static void add_thread_rows(const struct thread_part *part)
{
    FOR_LIST (construct, openmp_of(part->thread)->constructs)
        if (part_has_region(part, construct->region))
            add_construct_row(part, construct);
}

static void thread_created(struct thread *thread)
{
    openmp_of(thread)->by_place = &index_empty;
}

static void thread_will_end(struct thread *thread)
{
    POKE(openmp_of(thread)->construct, NULL);
    POKE(openmp_of(thread)->working_since, 0);
}

struct source openmp_source = {
    .name = "OpenMP",
    .thread_bytes = sizeof(struct openmp_thread),
    .on.thread_created = thread_created,
    .on.thread_will_end = thread_will_end,
    .on.add_thread_rows = add_thread_rows,
};
