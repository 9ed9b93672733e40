#include "pmpi/completion.h"

bool completion_grow_room(struct thread *thread, int count)
{
    enum { FIRST_CAPACITY = 8 };
    size_t capacity = SMALLER(LARGER(2 * (size_t)count, FIRST_CAPACITY), INT_MAX);
    size_t bytes_each = sizeof(struct pending) + sizeof(MPI_Status) + sizeof(MPI_Request);
    struct completion_room *room = arena_take(&thread->arena, sizeof *room + capacity * bytes_each);
    if (!room)
        return false;
    room->taken = (struct pending *)(room + 1);
    room->statuses = (MPI_Status *)(room->taken + capacity);
    room->handles = (MPI_Request *)(room->statuses + capacity);
    PUBLISH(thread->calls.room.memory, room);
    thread->calls.room.capacity = (int)capacity;
    return true;
}

const struct pending *completion_pending(const struct completion_room *room, int position)
{
    if (library.multithreaded)
        return &room->taken[position];
    const struct request_slot *slot = request_slot(PEEK(room->handles[position]));
    return slot ? &slot->pending : NULL;
}

void completion_take_slots(struct completion completion)
{
    for (int i = 0; i < completion.count; i++) {
        struct request_slot *slot = request_slot(completion.handles[i]);
        if (slot && slot->pending.flags) {
            completion.taken[i] = slot->pending;
            slot->pending.flags = 0;
        } else {
            POKE(completion.taken[i].flags, 0);
        }
    }
}

void completion_restore_slots(struct completion completion)
{
    for (int i = 0; i < completion.count; i++)
        if (completion.taken[i].flags)
            request_slot(completion.handles[i])->pending.flags = completion.taken[i].flags;
}

static void settle_by_status(struct completion *completion, struct thread *thread, int position,
                             const MPI_Status *status)
{
    if (status->MPI_ERROR != MPI_ERR_PENDING)
        completion_settle(completion, thread, position,
                          status->MPI_ERROR == MPI_SUCCESS ? status : NULL);
}

static int error_class(int code)
{
    int class = code;
    REAL(Error_class)(code, &class);
    return class;
}

/* Only MPI_ERR_IN_STATUS says which requests are over. After any other error, a request that has
 * failed may have lost its handle, so none of them is followed any further. */
void completion_end_with_error(struct completion completion, struct thread *thread, int result)
{
    if (!completion.statuses || completion.completes == COMPLETES_ONE ||
        error_class(result) != MPI_ERR_IN_STATUS) {
        bool has_index = completion.completes == COMPLETES_ONE && completion.which;
        for (int i = 0; i < completion.count; i++)
            if (!has_index || i == *completion.which)
                completion_settle(&completion, thread, i, NULL);
    } else if (completion.completes == COMPLETES_ALL) {
        for (int i = 0; i < completion.count; i++)
            settle_by_status(&completion, thread, i, &completion.statuses[i]);
    } else {
        for (int i = 0; i < SMALLER(*completion.done, completion.count); i++)
            settle_by_status(&completion, thread, completion.which[i], &completion.statuses[i]);
    }
}
