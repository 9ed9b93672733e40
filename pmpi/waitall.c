#include "pmpi/waitall.h"

/* Positions in `room->staged`; waitall.h has a picture. */
enum { LEADER, FIRST_COPY };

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

/* Open MPI calls this between waiting for the requests and freeing them. */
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

/* Makes the leader, which is complete from the start. False if MPI refuses. */
static bool start_leader(struct completion_room *room)
{
    MPI_Request *leader = &room->staged[LEADER];
    if (REAL(Grequest_start)(query_leader, free_leader, cancel_leader, room, leader) != MPI_SUCCESS)
        return false;
    REAL(Grequest_complete)(*leader);
    return true;
}

/* The call frees the leader with the other requests, unless it fails first. */
static void end_leader(struct completion_room *room)
{
    MPI_Request *leader = &room->staged[LEADER];
    if (*leader != library.request_null)
        REAL(Request_free)(leader);
}

static void stage_copies(struct completion_room *room, const MPI_Request *requests)
{
    memcpy(&room->staged[FIRST_COPY], requests, (size_t)room->count * sizeof(MPI_Request));
}

/* Gives the program the handles that the call has changed; `room->handles` has them as they were.
 * The copies are then reset, so that each change is returned once: an error handler may put new
 * requests into the program's array. */
static void return_handles(struct completion_room *room)
{
    const MPI_Request *copies = &room->staged[FIRST_COPY];
    for (int i = 0; i < room->count; i++)
        if (copies[i] != room->handles[i])
            room->programs[i] = copies[i];
    stage_copies(room, room->handles);
}

/* The plain way: the program's own array, and statuses of ours for MPI to fill in. */
static int call_with_statuses(waitall_function *real, struct completion_room *room)
{
    MPI_Request *requests = room->programs;
    room->programs = NULL;
    return real((uintptr_t)room->count, (uintptr_t)requests, (uintptr_t)room->statuses);
}

int waitall_call_staged(waitall_function *real, struct completion_room *room)
{
    bool statuses_change_nothing = library.is_open_mpi_4 && !PEEK(library.has_persistent);
    if (statuses_change_nothing || !start_leader(room))
        return call_with_statuses(real, room);
    stage_copies(room, room->programs);
    room->is_staged = true;
    uintptr_t count_with_leader = FIRST_COPY + (uintptr_t)room->count;
    int result = real(count_with_leader, (uintptr_t)room->staged, (uintptr_t)MPI_STATUSES_IGNORE);
    /* If the leader was never queried, the call has refused its arguments and freed nothing. */
    if (!room->has_gathered)
        waitall_gather(room);
    return_handles(room);
    end_leader(room);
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
