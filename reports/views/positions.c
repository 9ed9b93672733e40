#include "reports/views/positions.h"

/* Far from the kinds of the views that hold positions beside rows of their own. */
enum { KIND_UNSURE_PEER = 1000 };

/* A key has few numbers, so its POSITION_STATE holds all of these. */
union packed_state {
    struct {
        uint64_t state : 3, direction : 2, peer : 26, tag : 33;
    };
    uint64_t number;
};

static union packed_state unpack(const struct key *position)
{
    return (union packed_state){.number = position->number[POSITION_STATE]};
}

enum rank_state positions_state(const struct key *position)
{
    return unpack(position).state;
}

struct key positions_place(const struct key *position)
{
    union packed_state packed = unpack(position);
    packed.peer = POSITION_UNKNOWN;
    packed.tag = POSITION_UNKNOWN;
    struct key place = *position;
    place.rank = 0;
    place.number[POSITION_DURATION] = 0;
    place.number[POSITION_STATE] = packed.number;
    return place;
}

struct awaited_message positions_message(const struct key *position)
{
    union packed_state packed = unpack(position);
    return (struct awaited_message){packed.direction, packed.peer, packed.tag};
}

struct value positions_direction_value(uint64_t direction)
{
    static const char *const names[] = {[POSITION_SENDS] = "send", [POSITION_RECEIVES] = "receive"};
    return text_value(names[direction]);
}

struct value positions_peer_or_tag_value(uint64_t stored)
{
    if (stored == POSITION_UNKNOWN)
        return null_value();
    return stored == POSITION_ANY ? text_value("any")
                                  : integer_value(stored - POSITION_FIRST_VALUE);
}

/* A thread inside MPI tells more than one outside, and otherwise the main thread more than others.
 */
static int interest_of(const struct profile *profile, const struct position_row *position)
{
    enum { OTHER_THREAD, MAIN_THREAD, OTHER_THREAD_IN_MPI, MAIN_THREAD_IN_MPI };
    bool is_main = profile->regions.rows[position->region].thread->is_main;
    if (*position->function)
        return is_main ? MAIN_THREAD_IN_MPI : OTHER_THREAD_IN_MPI;
    return is_main ? MAIN_THREAD : OTHER_THREAD;
}

static const struct position_row *telling_position(const struct profile *profile)
{
    const struct position_row *best = NULL;
    FOR_ROWS (position, profile->record->positions)
        if (!best || interest_of(profile, position) > interest_of(profile, best))
            best = position;
    return best;
}

static enum rank_state state_of_process(const struct profile *profile)
{
    const struct process_row *process = profile->process;
    if (process->ended != ENDED_NOT_YET)
        return process->ended == ENDED_ABORT ? ABORTED : KILLED;
    if (process->flags & PROCESS_FINALIZED)
        return FINALIZED;
    if (profile->has_vanished)
        return KILLED;
    return process->flags & PROCESS_PAUSED_NOW ? PAUSED : RUNNING;
}

void positions_add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    const struct position_row *position = telling_position(profile);
    if (!position || process->ended == ENDED_EXIT || process->ended == ENDED_EXEC)
        return;
    struct key key = {0};
    const char *function = intern_known(position->function);
    if (function)
        key = site_key(function, profile_code_symbol(profile, SECTION_POSITIONS, position));
    key.text[POSITION_REGION] = profile->regions.rows[position->region].path;
    key.number[POSITION_DURATION] = position->duration_ns;
    union packed_state packed = {.state = state_of_process(profile),
                                 .direction = position->direction,
                                 .peer = position->peer,
                                 .tag = position->tag};
    key.number[POSITION_STATE] = packed.number;
    key.rank = process->rank;
    fold_shared_row(fold, key);
    /* Only Open MPI shows which of a call's requests are complete already. */
    if (position->direction && function && ends_with(function, "all") &&
        !starts_with(process->mpi_library, "Open MPI"))
        fold_shared_row(fold, (struct key){.kind = KIND_UNSURE_PEER});
}

void positions_add_doubt(struct sheet *sheet)
{
    if (fold_find(sheet->fold, (struct key){.kind = KIND_UNSURE_PEER}))
        notes_add(&sheet->table->notes,
                  "This MPI does not show which requests of an MPI_Waitall or MPI_Testall are "
                  "complete already, so the peer and tag are those of its first receive, or else "
                  "of its first send.");
}
