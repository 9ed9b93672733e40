/* Open MPI's MPI_Waitall fails differently with statuses than without. Version 5 overlooks a failed
 * request only without them, and version 4 a failed persistent request only with them. So where
 * the program ignores them they stay ignored, and we read the request objects instead.
 *
 * A request's object holds its status, but the call frees the object. It can still be read after
 * the call if no other thread can have been given it, and all objects are from the pool.
 *
 * Otherwise the objects must be read inside the call, once it has finished waiting and before it
 * frees anything. To get control at that moment, the call is "staged": it is given a copy of the
 * program's array, with one request of ours in front, the "leader".
 *
 *     room->programs:           [ a ][ b ][ c ]
 *     room->staged:   [ leader ][ a ][ b ][ c ]
 *
 * The leader is a generalised request that is complete already, so it adds no wait. Open MPI calls
 * its query function first, and there we gather the statuses of the others. Afterwards, the handles
 * that the call has changed in the copy are written back to the program's array. */
#ifndef HPCPROF_PMPI_WAITALL_H
#define HPCPROF_PMPI_WAITALL_H

#include "pmpi/completion.h"

typedef int waitall_function(uintptr_t count, uintptr_t requests, uintptr_t statuses);

/* Whether the call can be passed on as it is, and the objects be read afterwards. */
HOT_INLINE bool waitall_reads_objects(const struct completion *completion, bool ignores_statuses,
                                      MPI_Request *requests)
{
#ifdef OPEN_MPI
    struct completion_room *room = completion->room;
    if (UNLIKELY(!completion->count))
        return false;
    room->programs = ignores_statuses ? requests : NULL;
    room->has_gathered = room->is_staged = false;
    return ignores_statuses && LIKELY(PEEK(library.objects_outlast_waits));
#else
    return false;
#endif
}

RARELY_CALLED void waitall_gather(struct completion_room *room);

HOT_INLINE void waitall_end_with_objects(const struct completion *completion,
                                         const struct call *call, int result)
{
    struct completion_room *room = completion->room;
    if (UNLIKELY(result != MPI_SUCCESS || room->has_gathered)) {
        waitall_gather(room);
        completion_end(completion, call, result, call->ticks);
        return;
    }
    struct settling settling = completion_begin_settling(completion, call, call->ticks);
    for (const MPI_Request *handle = room->handles, *end = handle + room->count; handle < end;
         handle++) {
        struct request_slot *slot = request_slot(*handle);
        if (slot)
            completion_settle(&settling, &slot->pending, request_object_status(*handle));
    }
    completion_end_settling(&settling);
}

int waitall_call_staged(waitall_function *real, struct completion_room *room);

/* In every other case. Where `statuses` are ours, they are filled in one way or another. */
HOT_INLINE int waitall_call(waitall_function *real, struct completion_room *room, int count,
                            MPI_Request *requests, MPI_Status *statuses)
{
    if (request_objects_are_readable() && room && room->programs)
        return waitall_call_staged(real, room);
    return real((uintptr_t)count, (uintptr_t)requests, (uintptr_t)statuses);
}

/* A callback may post requests that reuse the objects; an error handler may never return. */
void waitall_before_callback(const struct thread *thread, bool is_error_handler);

#endif
