#include "pmpi/envelope.h"

#include "pmpi/completion.h"

int envelope_translate(MPI_Comm comm, int rank)
{
    int peer = communicator_translate(comm, rank);
    return peer >= 0 ? peer : MPI_UNDEFINED;
}

static uint64_t stored(int value, int wildcard, uint64_t limit)
{
    if (value == wildcard)
        return POSITION_ANY;
    bool is_in_range = value >= 0 && (uint64_t)value < limit;
    return is_in_range ? (uint64_t)value + POSITION_FIRST_VALUE : POSITION_UNKNOWN;
}

static void describe(struct position_row *position, enum position_direction direction,
                     const struct envelope *envelope)
{
    int peer = PEEK(envelope->peer);
    if (peer == MPI_PROC_NULL)
        return;
    position->direction = direction;
    position->peer = stored(peer, MPI_ANY_SOURCE, LIMIT_RANKS);
    position->tag = stored(PEEK(envelope->tag), MPI_ANY_TAG, UINT64_MAX);
}

/* The first receive that is not known to be complete, or else the first such send. The thread may
 * be going on to its next call meanwhile, in which case the answer is as stale as the site. */
static void describe_requests(const struct completion_room *room, struct position_row *position)
{
    bool can_read = request_objects_are_readable() && !PEEK(library.is_ending);
    for (int i = 0, count = PEEK(room->count); i < count; i++) {
        MPI_Request request = PEEK(room->handles[i]);
        const struct pending *pending = completion_pending(room, i);
        unsigned flags = pending ? PEEK(pending->flags) : 0;
        if (!(flags & (TRANSFER_SENDS | TRANSFER_RECEIVES)) || request_is_shared(request) ||
            (can_read && request_object_is_complete(request)))
            continue;
        struct position_row found = *position;
        describe(&found, flags & TRANSFER_RECEIVES ? POSITION_RECEIVES : POSITION_SENDS,
                 &pending->envelope);
        bool is_preferred = found.direction > position->direction; /* receives come last there */
        if (is_preferred)
            *position = found;
    }
}

void envelope_describe(const struct thread *thread, const struct site *site,
                       struct position_row *position)
{
    const struct completion_room *room = ACQUIRE(thread->calls.room.memory);
    if (site->function->traits & FUNCTION_NAMES_PEER)
        describe(position, PEEK(thread->calls.direction), &thread->calls.envelope);
    else if (site->function->traits & FUNCTION_COMPLETES && room)
        describe_requests(room, position);
}
