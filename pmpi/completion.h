/* The MPI_Wait and MPI_Test families: which requests a call has completed, and with what status.
 *
 * MPI overwrites the handles, so they are copied first. Under MPI_THREAD_MULTIPLE it may also give
 * a completed handle to another thread before the call returns; there the slots are emptied first,
 * and those of unfinished requests are put back afterwards. */
#ifndef HPCPROF_PMPI_COMPLETION_H
#define HPCPROF_PMPI_COMPLETION_H

#include "pmpi/request_objects.h"
#include "pmpi/requests.h"

/* Open MPI can return success from the second kind although a status holds an error. */
enum completes { COMPLETES_ALL, COMPLETES_ALL_WITH_ERRORS, COMPLETES_ONE, COMPLETES_SOME };

/* The memory of a thread's `call_room`. */
struct completion_room {
    int count;
    MPI_Request *handles;
    MPI_Status *statuses; /* in place of ignored ones */
    struct pending *taken;

    /* For waitall.h. */
    MPI_Request *programs; /* the program's array, if statuses are to be read from the objects */
    MPI_Request *staged;   /* with space for one more */
    bool has_gathered, is_staged;
    int ungathered;
};

/* Where a call has left its results; NULL where it has no such. */
struct completion_results {
    enum completes completes;
    const int *done, *which;
    MPI_Status *statuses;
    const MPI_Request *requests;
};

/* Nothing out of line is given one of these, so that its fields can stay in registers. */
struct completion {
    int count;
    const int *flag;
    struct completion_results results;
    struct completion_room *room; /* NULL if there are no requests */
};

/* A call that has succeeded, as it settles its requests. */
struct settling {
    struct thread *thread;
    struct site *site;
    uint64_t blocked_ticks;
    bool observes, has_errors;
};

/* False if memory ran out. */
RARELY_CALLED bool completion_grow_room(struct thread *thread, int count);

void completion_take_slots(const struct completion_room *room);
void completion_restore_slots(const struct completion_room *room);
RARELY_CALLED void completion_end_with_error(const struct completion_room *room,
                                             const struct completion_results *results,
                                             struct thread *thread, int result);

HOT_INLINE struct pending *completion_slot(const struct completion_room *room, int position)
{
    struct request_slot *slot = request_slot(PEEK(room->handles[position]));
    return slot ? &slot->pending : NULL;
}

/* What is known of the room's request at this position, or NULL. Any thread may ask. */
HOT_INLINE struct pending *completion_pending(const struct completion_room *room, int position)
{
    return UNLIKELY(library.multithreaded) ? &room->taken[position]
                                           : completion_slot(room, position);
}

/* Returns the statuses to pass to MPI: the program's, or ours where it ignores them. The last three
 * are where the call will say whether, how many and which requests have completed, or NULL. */
HOT_INLINE MPI_Status *completion_begin(struct completion *completion, struct thread *thread,
                                        MPI_Status *statuses, int count, const MPI_Request *handles,
                                        enum completes completes, const int *flag, const int *done,
                                        const int *which)
{
    *completion = (struct completion){0, flag, {completes, done, which, statuses, handles}, NULL};
    if (UNLIKELY(count <= 0 || !handles))
        return statuses;
    if (UNLIKELY(count > thread->calls.room.capacity) && !completion_grow_room(thread, count))
        return statuses;

    struct completion_room *room = thread->calls.room.memory;
    MPI_Request *copies = room->handles;
    POKE(room->count, count);
    completion->room = room;
    completion->count = count;
    for (size_t i = 0; i < (size_t)count; i++)
        POKE(copies[i], handles[i]); /* not memcpy, which is slower for a few */
    if (statuses == MPI_STATUSES_IGNORE)
        completion->results.statuses = room->statuses;
    if (UNLIKELY(library.multithreaded))
        completion_take_slots(room);
    return completion->results.statuses;
}

/* `status` is read only if the request has any use for one. */
HOT_INLINE void completion_settle(struct settling *settling, struct pending *pending,
                                  const MPI_Status *status)
{
    unsigned flags = pending ? pending->flags : 0;
    if (!flags)
        return;
    if (settling->has_errors && flags & TRANSFER_AWAITS_STATUS &&
        UNLIKELY(status->MPI_ERROR != MPI_SUCCESS)) {
        request_fail(settling->thread, pending);
    } else {
        request_settle(settling->thread, pending, status);
        if (UNLIKELY(settling->observes || flags & TRANSFER_IS_COLLECTIVE))
            settling->blocked_ticks =
                request_observe(pending, status, settling->site, settling->blocked_ticks);
    }
    POKE(pending->flags, 0);
}

HOT_INLINE void completion_settle_at(const struct completion *completion, struct settling *settling,
                                     int position, const MPI_Status *status)
{
    if (LIKELY((unsigned)position < (unsigned)completion->count))
        completion_settle(settling, completion_pending(completion->room, position), status);
}

/* Whether the call completed anything, or failed: whether it was more than a vain poll. */
HOT_INLINE bool completion_found_any(const struct completion *completion, int result)
{
    return result != MPI_SUCCESS ||
           (completion->flag ? *completion->flag : !completion->count || *completion->results.done);
}

HOT_INLINE struct settling completion_begin_settling(const struct completion *completion,
                                                     const struct call *call,
                                                     uint64_t blocked_ticks)
{
    struct settling settling = {call->thread, call->site, blocked_ticks,
                                is_worth_observing(call, blocked_ticks)};
#ifdef OPEN_MPI
    settling.has_errors = completion->results.completes == COMPLETES_ALL_WITH_ERRORS;
#endif
    return settling;
}

HOT_INLINE void completion_end_settling(const struct settling *settling)
{
    if (UNLIKELY(settling->observes))
        blocked_on_peers(settling->site, settling->blocked_ticks);
}

HOT_INLINE void completion_settle_all(const struct completion *completion, const struct call *call,
                                      uint64_t blocked_ticks)
{
    struct settling settling = completion_begin_settling(completion, call, blocked_ticks);
    struct completion_results results = completion->results;
    if (results.completes == COMPLETES_ONE)
        completion_settle_at(completion, &settling, *results.which, results.statuses);
    else if (results.completes == COMPLETES_SOME)
        for (int i = 0; i < *results.done; i++)
            completion_settle_at(completion, &settling, results.which[i], &results.statuses[i]);
    else
        for (int i = 0; i < completion->count; i++)
            completion_settle_at(completion, &settling, i, &results.statuses[i]);
    completion_end_settling(&settling);
}

HOT_INLINE void completion_end(const struct completion *completion, const struct call *call,
                               int result, uint64_t blocked_ticks)
{
    if (UNLIKELY(!completion->count))
        return;
    if (UNLIKELY(result != MPI_SUCCESS)) {
        struct completion_results results = completion->results;
        completion_end_with_error(completion->room, &results, call->thread, result);
    } else if (!completion->flag || *completion->flag) {
        completion_settle_all(completion, call, blocked_ticks);
    }
    if (UNLIKELY(library.multithreaded))
        completion_restore_slots(completion->room);
}

#endif
