#include "src/runtime/sources/openmp/openmp.h"

#include "src/runtime/base/tail_calls.h"
#include "src/runtime/core/activity.h"
#include "src/runtime/core/thread_part.h"

enum { CONSTRUCTS_PER_THREAD = 4096 };

bool openmp_has_ompt;

static RARELY_CALLED struct construct *add_construct(struct thread *thread, uint64_t key,
                                                     uintptr_t code, enum address_kind kind)
{
    struct openmp_thread *openmp = &thread->openmp;
    struct construct *construct =
        openmp->by_place->count < CONSTRUCTS_PER_THREAD
            ? index_add_new(&openmp->by_place, &thread->arena, key, sizeof *construct)
            : NULL;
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
    if (thread->openmp.construct || thread->call_frame || thread->region->muted)
        return (struct team){0};
    uint64_t key = (uint64_t)code << 16 ^ thread->region->number;
    struct construct *construct = index_find(thread->openmp.by_place, key);
    if (UNLIKELY(!construct) && !(construct = add_construct(thread, key, code, kind)))
        return (struct team){0};
    uint64_t now = clock_now();
    BUMP(construct->calls, !clock_stands());
    POKE(construct->open_since, now);
    return (struct team){construct, now, thread->mpi_ticks};
}

/* Counters are read at the edges of a wait only where constructs are long enough to bear it. */
static RARELY_CALLED void report_activity(struct thread *thread, bool working)
{
    const struct construct *construct = thread->openmp.construct;
    if (working)
        activity_wait_ends(thread);
    else
        activity_wait_begins(thread);
    bool is_long = PEEK(construct->ticks) >= (PEEK(construct->calls) - 1) * counters_long_ticks;
    if (is_long || working)
        counters_set_spinning(thread, !working);
    else if (events_of_work && clock_now() - thread->counters.read_at > counters_long_ticks)
        counters_read(thread);
}

HOT_INLINE void time_work(struct thread *thread, bool working, uint64_t now)
{
    struct openmp_thread *openmp = &thread->openmp;
    if (!working)
        ATOMIC_ADD(openmp->construct->work[thread->number % WORK_LANES].ticks,
                   difference(now, openmp->working_since));
    POKE(openmp->working_since, working ? now : 0);
}

static void switch_at(struct thread *thread, bool working, uint64_t now)
{
    struct openmp_thread *openmp = &thread->openmp;
    time_work(thread, working, now);
    if (openmp->is_waiting != working)
        return;
    openmp->is_waiting = !working;
    if (UNLIKELY(activity_is_watched()))
        report_activity(thread, working);
}

void openmp_member_begins(struct thread *thread, struct construct *construct, unsigned team_size)
{
    POKE(thread->openmp.construct, construct);
    if (team_size)
        POKE(construct->open_team, team_size);
    switch_at(thread, true, clock_now());
}

bool openmp_set_working(struct thread *thread, bool working)
{
    bool was_working = thread->openmp.working_since != 0;
    if (thread->openmp.construct && working != was_working)
        switch_at(thread, working, clock_now());
    return was_working;
}

bool openmp_turn_awaited(struct thread *thread)
{
    if (!thread->openmp.working_since)
        return false;
    time_work(thread, false, clock_now());
    thread->openmp.is_waiting = true;
    return true;
}

void openmp_turn_taken(struct thread *thread)
{
    thread->openmp.is_waiting = false;
    time_work(thread, true, clock_now());
}

void openmp_join(struct thread *thread, const struct team *team)
{
    struct construct *construct = team->construct;
    if (!construct)
        return;
    uint64_t now = clock_now(), ticks = difference(now, team->started_at),
             size = LARGER(construct->open_team, 1);
    if (thread->openmp.working_since)
        switch_at(thread, false, now);
    if (thread->openmp.construct)
        switch_at(thread, true, 0);
    POKE(thread->openmp.construct, NULL);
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
        uint64_t since = PEEK(member->openmp.working_since);
        work += since && PEEK(member->openmp.construct) == construct ? difference(now, since) : 0;
    }
    return work;
}

void openmp_add_rows(const struct part *part, const struct construct *constructs)
{
    for (const struct construct *construct = constructs; construct; construct = construct->next) {
        uint64_t now = clock_now(), since = PEEK(construct->open_since),
                 open = since ? difference(now, since) : 0;
        uint64_t time_ns = clock_to_ns(PEEK(construct->ticks) + open);
        uint64_t team_ns =
            clock_to_ns(PEEK(construct->team_ticks) + open * PEEK(construct->open_team));
        uint64_t wait_ns = difference(team_ns, clock_to_ns(work_so_far(construct, now)));
        struct parallel_row row = {
            part_region_row(part, construct->region),
            construct->address.kind,
            module_row_of(construct->address),
            construct->address.offset,
            LARGER(PEEK(construct->largest_team), PEEK(construct->open_team)),
            LARGER(PEEK(construct->calls), 1),
            time_ns,
            team_ns,
            wait_ns,
            team_ns ? (uint64_t)((unsigned __int128)wait_ns * time_ns / team_ns) : 0,
            clock_sum_to_ns(PEEK(construct->mpi_ticks)),
        };
        if (time_ns)
            snapshot_add_row(part->snapshot, SECTION_PARALLEL, &row, (uintptr_t)construct);
    }
}
