/* The MPI_Wait and MPI_Test families: which requests a call has completed, and with what status.
 *
 * MPI overwrites the handles, so they are copied first. Under MPI_THREAD_MULTIPLE it may also give
 * a completed handle to another thread before the call returns; there the slots are emptied first,
 * and those of unfinished requests are put back afterwards. */
#ifndef HPCPROF_PMPI_COMPLETION_H
#define HPCPROF_PMPI_COMPLETION_H

#include "pmpi/requests.h"

enum completes { COMPLETES_ALL, COMPLETES_ONE, COMPLETES_SOME };

struct completion {
    int count;
    enum completes completes;
    const int *flag, *done, *which; /* the call's results; NULL where it has no such */
    MPI_Status *statuses;
    MPI_Request *handles;
    struct pending *taken; /* NULL unless multithreaded */
};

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
    enum { BYTES_EACH = sizeof(MPI_Status) + sizeof(struct pending) + sizeof(void *) * 2 };
    *completion = (struct completion){0, completes, flag, done, which, statuses, NULL, NULL};
    if (UNLIKELY(count <= 0 || !handles))
        return statuses;
    size_t room = (size_t)count * BYTES_EACH;
    if (UNLIKELY(room > thread->scratch.capacity) && !buffer_reserve(&thread->scratch, room))
        return statuses;

    struct pending *taken = (struct pending *)thread->scratch.data;
    MPI_Status *own_statuses = (MPI_Status *)(taken + count);
    completion->count = count;
    completion->handles = (MPI_Request *)(own_statuses + count);
    for (int i = 0; i < count; i++)
        POKE(completion->handles[i], handles[i]); /* not memcpy, which is slower for a few */
    if (statuses == MPI_STATUSES_IGNORE)
        completion->statuses = own_statuses;
    if (UNLIKELY(library.multithreaded)) {
        completion->taken = taken;
        completion_take_slots(*completion);
    }
    return completion->statuses;
}

/* Without a status, the request failed and moved nothing. */
HOT_INLINE void completion_settle(const struct completion *completion, struct thread *thread,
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
    if (LIKELY(pending->site && status))
        request_settle(thread, pending, status);
    pending->site = NULL;
}

/* Returns whether the call completed anything, or failed: whether it was more than a vain poll. */
HOT_INLINE bool completion_end(const struct completion *completion, struct thread *thread,
                               int result)
{
    bool any = true;
    if (UNLIKELY(result != MPI_SUCCESS)) {
        completion_end_with_error(*completion, thread, result);
    } else if (completion->flag && !*completion->flag) {
        any = false;
    } else if (completion->completes == COMPLETES_ALL) {
        for (int i = 0; i < completion->count; i++)
            completion_settle(completion, thread, i, &completion->statuses[i]);
    } else if (completion->completes == COMPLETES_ONE) {
        if (completion->count)
            completion_settle(completion, thread, *completion->which, completion->statuses);
    } else if (completion->count) {
        any = *completion->done != 0;
        for (int i = 0; i < *completion->done; i++)
            completion_settle(completion, thread, completion->which[i], &completion->statuses[i]);
    }
    if (UNLIKELY(completion->taken))
        completion_restore_slots(*completion);
    return any;
}

#endif
