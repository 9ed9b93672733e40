#include "pmpi/completion.h"

bool completion_grow_room(struct thread *thread, int count)
{
    enum { FIRST_CAPACITY = 8 };
    size_t capacity = SMALLER(LARGER(2 * (size_t)count, FIRST_CAPACITY), INT_MAX);
    size_t bytes_each = sizeof(struct pending) + sizeof(MPI_Status) + 2 * sizeof(MPI_Request);
    struct completion_room *room =
        arena_take(&thread->arena, sizeof *room + (capacity + 1) * bytes_each);
    if (!room)
        return false;
    room->taken = (struct pending *)(room + 1);
    room->statuses = (MPI_Status *)(room->taken + capacity);
    room->handles = (MPI_Request *)(room->statuses + capacity);
    room->staged = room->handles + capacity;
    PUBLISH(thread->calls.room.memory, room);
    thread->calls.room.capacity = (int)capacity;
    return true;
}

void completion_take_slots(const struct completion_room *room)
{
    for (int i = 0; i < room->count; i++) {
        struct pending *pending = completion_slot(room, i);
        if (pending && pending->flags) {
            memcpy(&room->taken[i], pending, offsetof(struct pending, flags));
            request_publish(&room->taken[i], pending->envelope, pending->flags);
            pending->flags = 0;
        } else {
            POKE(room->taken[i].flags, 0);
        }
    }
}

void completion_restore_slots(const struct completion_room *room)
{
    for (int i = 0; i < room->count; i++)
        if (room->taken[i].flags)
            completion_slot(room, i)->flags = room->taken[i].flags;
}

/* Without a status, the request has failed. */
static void settle(const struct completion_room *room, struct thread *thread, int position,
                   const MPI_Status *status)
{
    struct pending *pending =
        position >= 0 && position < room->count ? completion_pending(room, position) : NULL;
    if (!pending || (status && status->MPI_ERROR == MPI_ERR_PENDING))
        return;
    if (status && status->MPI_ERROR == MPI_SUCCESS)
        request_settle(thread, pending, status);
    else
        request_fail(thread, pending);
    POKE(pending->flags, 0);
}

static int error_class(int code)
{
    int class = code;
    REAL(Error_class)(code, &class);
    return class;
}

/* A request that has lost its handle is over, with what outcome nobody says. The others go on. */
static void drop_those_freed(const struct completion_room *room, const MPI_Request *requests)
{
    for (int i = 0; i < room->count; i++) {
        struct pending *pending = completion_pending(room, i);
        if (pending && requests[i] != room->handles[i])
            POKE(pending->flags, 0);
    }
}

/* Of several requests, only MPI_ERR_IN_STATUS or an index says which have failed. */
void completion_end_with_error(const struct completion_room *room,
                               const struct completion_results *results, struct thread *thread,
                               int result)
{
    if (results->completes == COMPLETES_ALL) {
        settle(room, thread, 0, NULL);
    } else if (results->completes == COMPLETES_ONE) {
        settle(room, thread, results->which ? *results->which : MPI_UNDEFINED, NULL);
        drop_those_freed(room, results->requests);
    } else if (!results->statuses || error_class(result) != MPI_ERR_IN_STATUS) {
        drop_those_freed(room, results->requests);
    } else if (results->completes == COMPLETES_ALL_WITH_ERRORS) {
        for (int i = 0; i < room->count; i++)
            settle(room, thread, i, &results->statuses[i]);
    } else {
        for (int i = 0; i < SMALLER(*results->done, room->count); i++)
            settle(room, thread, results->which[i], &results->statuses[i]);
    }
}
