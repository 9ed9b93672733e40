#include "pmpi/waitall.h"

static bool needs_status(const struct completion_room *room, int position)
{
    const struct pending *pending = completion_pending(room, position);
    return pending && pending->flags & TRANSFER_READS_STATUS &&
           !request_is_shared(room->handles[position]);
}

/* Copies the statuses of the requests that have completed since the last time. */
void waitall_gather(struct completion_room *room)
{
    if (!room->has_gathered) {
        room->ungathered = room->count;
        for (int i = 0; i < room->count; i++)
            room->statuses[i].MPI_ERROR = MPI_ERR_PENDING;
    }
    room->has_gathered = true;
    for (int i = 0; room->ungathered && i < room->count; i++) {
        MPI_Request request = room->handles[i];
        if (room->statuses[i].MPI_ERROR != MPI_ERR_PENDING)
            continue;
        if (!needs_status(room, i))
            room->statuses[i] = (MPI_Status){.MPI_ERROR = MPI_SUCCESS};
        else if (room->programs[i] != request || request_object_is_complete(request))
            room->statuses[i] = *request_object_status(request);
        if (room->statuses[i].MPI_ERROR != MPI_ERR_PENDING)
            room->ungathered--;
    }
}

static int query_leader(void *room, MPI_Status *status)
{
    waitall_gather(room);
    return MPI_SUCCESS;
}

static int free_leader(void *room)
{
    return MPI_SUCCESS;
}

static int cancel_leader(void *room, int is_complete)
{
    return MPI_SUCCESS;
}

/* Each change is returned once: an error handler may put new requests into the program's array. */
static void return_handles(struct completion_room *room)
{
    for (int i = 0; i < room->count; i++)
        if (room->staged[i + 1] != room->handles[i])
            room->programs[i] = room->staged[i + 1];
    memcpy(room->staged + 1, room->handles, (size_t)room->count * sizeof(MPI_Request));
}

int waitall_call_staged(waitall_function *real, struct completion_room *room)
{
    MPI_Request *requests = room->programs, *leader = room->staged;
    uintptr_t count = (uintptr_t)room->count;
    bool statuses_change_nothing = library.is_open_mpi_4 && !PEEK(library.has_persistent);
    if (statuses_change_nothing || REAL(Grequest_start)(query_leader, free_leader, cancel_leader,
                                                        room, leader) != MPI_SUCCESS) {
        room->programs = NULL;
        return real(count, (uintptr_t)requests, (uintptr_t)room->statuses);
    }
    REAL(Grequest_complete)(*leader);
    memcpy(leader + 1, requests, count * sizeof(MPI_Request));
    room->is_staged = true;
    int result = real(count + 1, (uintptr_t)leader, (uintptr_t)MPI_STATUSES_IGNORE);
    /* Without a query the call has refused its arguments, and freed nothing. */
    if (!room->has_gathered)
        waitall_gather(room);
    return_handles(room);
    if (*leader != library.request_null)
        REAL(Request_free)(leader);
    return result;
}

void waitall_before_callback(const struct thread *thread, bool is_error_handler)
{
    struct completion_room *room = thread->calls.room.memory;
    if (!request_objects_are_readable() || !room ||
        strcmp(thread->call_site->function->name, "MPI_Waitall") != 0 || !room->programs)
        return;
    if (!room->is_staged)
        waitall_gather(room);
    else if (is_error_handler)
        return_handles(room);
}
