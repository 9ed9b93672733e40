/* The MPI_Wait and MPI_Test families: which requests a call has completed, and with what status.
 *
 * MPI overwrites the handles, so they are copied first. Under MPI_THREAD_MULTIPLE it may also give
 * a completed handle to another thread before the call returns; there the slots are emptied first,
 * and those of unfinished requests are put back afterwards. */
#ifndef HPCPROF_PMPI_COMPLETION_H
#define HPCPROF_PMPI_COMPLETION_H

#include "pmpi/request_objects.h"
#include "pmpi/requests.h"

enum completes { COMPLETES_ALL, COMPLETES_ONE, COMPLETES_SOME };

/* The memory of a thread's `call_room`. */
struct completion_room {
    int count;
    MPI_Request *handles;
    MPI_Status *statuses; /* in place of ignored ones */
    struct pending *taken;
};

struct completion {
    int count;
    enum completes completes;
    const int *flag, *done, *which; /* the call's results; NULL where it has no such */
    MPI_Status *statuses;
    MPI_Request *handles;
    struct pending *taken; /* NULL unless multithreaded */
    struct site *site;
    uint64_t blocked_ticks;
    bool observes;
};

/* False if memory ran out. */
RARELY_CALLED bool completion_grow_room(struct thread *thread, int count);

/* What is known of the room's request at this position, or NULL. Any thread may ask. */
const struct pending *completion_pending(const struct completion_room *room, int position);

void completion_take_slots(struct completion completion);
void completion_restore_slots(struct completion completion);
RARELY_CALLED void completion_end_with_error(struct completion completion, struct thread *thread,
                                             int result);

/* Returns the statuses to pass to MPI: the program's, or ours where it ignores them. */
HOT_INLINE MPI_Status *completion_begin(struct completion *completion, struct thread *thread,
                                        MPI_Status *statuses, int count, const MPI_Request *handles,
                                        enum completes completes, const int *flag, const int *done,
                                        const int *which)
{
    *completion = (struct completion){0, completes, flag, done, which, statuses, NULL, NULL};
    if (UNLIKELY(count <= 0 || !handles))
        return statuses;
    if (UNLIKELY(count > thread->calls.room.capacity) && !completion_grow_room(thread, count))
        return statuses;

    struct completion_room *room = thread->calls.room.memory;
    POKE(room->count, count);
    completion->count = count;
    completion->handles = room->handles;
    for (int i = 0; i < count; i++)
        POKE(completion->handles[i], handles[i]); /* not memcpy, which is slower for a few */
    if (statuses == MPI_STATUSES_IGNORE)
        completion->statuses = room->statuses;
    if (UNLIKELY(library.multithreaded)) {
        completion->taken = room->taken;
        completion_take_slots(*completion);
    }
    return completion->statuses;
}

/* Without a status, the request failed and moved nothing. */
HOT_INLINE void completion_settle(struct completion *completion, struct thread *thread,
                                  int position, const MPI_Status *status)
{
    if (UNLIKELY((unsigned)position >= (unsigned)completion->count))
        return;
    struct pending *pending = completion->taken ? &completion->taken[position] : NULL;
    if (LIKELY(!pending)) {
        struct request_slot *slot = request_slot(completion->handles[position]);
        if (!slot)
            return;
        pending = &slot->pending;
    }
    if (LIKELY(pending->flags && pending->site && status)) {
        request_settle(thread, pending, status);
        if (UNLIKELY(completion->observes || pending->flags & TRANSFER_IS_COLLECTIVE))
            request_observe(pending, status, completion->site, completion->blocked_ticks);
        /* The wait is charged once, and to a collective if there is one. */
        if (UNLIKELY(pending->flags & TRANSFER_IS_COLLECTIVE))
            completion->blocked_ticks = 0;
    }
    POKE(pending->flags, 0);
}

/* Whether the call completed anything, or failed: whether it was more than a vain poll. */
HOT_INLINE bool completion_found_any(const struct completion *completion, int result)
{
    return result != MPI_SUCCESS ||
           (completion->flag ? *completion->flag : !completion->count || *completion->done);
}

HOT_INLINE void completion_settle_all(struct completion *completion, struct thread *thread)
{
    if (completion->completes == COMPLETES_ALL)
        for (int i = 0; i < completion->count; i++)
            completion_settle(completion, thread, i, &completion->statuses[i]);
    else if (completion->completes == COMPLETES_ONE && completion->count)
        completion_settle(completion, thread, *completion->which, completion->statuses);
    else if (completion->count)
        for (int i = 0; i < *completion->done; i++)
            completion_settle(completion, thread, completion->which[i], &completion->statuses[i]);
}

HOT_INLINE void completion_end(struct completion *completion, const struct call *call, int result,
                               uint64_t blocked_ticks)
{
    if (UNLIKELY(result != MPI_SUCCESS)) {
        completion->site = call->site;
        completion_end_with_error(*completion, call->thread, result);
    } else if (!completion->flag || *completion->flag) {
        completion->site = call->site;
        completion->blocked_ticks = blocked_ticks;
        completion->observes = is_worth_observing(call, blocked_ticks);
        completion_settle_all(completion, call->thread);
        if (UNLIKELY(completion->observes))
            observe_blocked(call->thread, call->site, completion->blocked_ticks);
    }
    if (UNLIKELY(completion->taken))
        completion_restore_slots(*completion);
}

#endif
