/* A request's bytes belong to the call that posted or started it, but what a receive brought is
 * known only when it completes. Each handle that MPI has ever returned has a slot, which belongs,
 * like the request, to whichever thread holds the handle; so slots need no lock. */
#ifndef HPCPROF_PMPI_REQUESTS_H
#define HPCPROF_PMPI_REQUESTS_H

#include "pmpi/observe.h"

/* An operation under way, and what has been counted for it so far. */
struct pending {
    struct site *site; /* with the rest, only if `flags` hold more than a direction */
    union {
        struct {
            struct cell *cell;
            struct peer *peer;
            uint64_t ticks, sent;
            MPI_Comm comm;
        };
        struct { /* with TRANSFER_IS_COLLECTIVE */
            uint64_t number, posted_at, work_ticks;
            uint32_t members, instance_flags;
        } collective;
    };
    uint16_t size_class;
    bool shares_call; /* started together with others, so the call's size is their sum */
    uint16_t flags;   /* 0 once it is over */
    struct envelope envelope;
};

struct request_slot {
    struct pending pending;
    struct transfer plan; /* what each start of a persistent request moves */
};

extern HIDDEN struct handle_table request_slots;
extern HIDDEN bool requests_may_be_cancelled;

/* NULL if memory ran out. */
RARELY_CALLED struct request_slot *request_add_slot(MPI_Request request);

void request_plan(MPI_Request request, struct transfer plan);
void requests_start(const struct call *call, int result, int count, const MPI_Request *handles);
void request_post_collective(const struct call *call, MPI_Request request, MPI_Comm comm,
                             enum pattern pattern);

/* The closer look at a request that `site` has completed after `ticks` of waiting. Returns what
 * is left of them: the wait is charged once, and to a collective if there is one. */
uint64_t request_observe(const struct pending *pending, const MPI_Status *status, struct site *site,
                         uint64_t ticks);

/* Counts what the receives that were never waited for have brought, where that can be seen. */
void requests_settle_leftovers(struct thread *thread);

/* For a request that has failed, and so has moved nothing. */
RARELY_CALLED void request_fail(struct thread *thread, const struct pending *pending);

void request_forget(const MPI_Request *request);
void requests_expect_cancellation(void);
void request_amend(struct thread *thread, const struct pending *pending, const MPI_Status *status);

/* Handles that stand for many completed operations at once have no slot. */
HOT_INLINE bool request_is_shared(MPI_Request request)
{
#ifdef OPEN_MPI
    return request == library.request_done || request == library.request_null;
#else
    enum { KIND_SHIFT = 30, KIND_BUILT_IN = 1 }; /* the only kind before it is the invalid one */
    return (uint32_t)request >> KIND_SHIFT <= KIND_BUILT_IN;
#endif
}

HOT_INLINE struct request_slot *request_slot(MPI_Request request)
{
    return request_is_shared(request)
               ? NULL
               : index_find(ACQUIRE(request_slots.index), HANDLE_KEY(request));
}

/* These are the fields that a snapshot reads. */
HOT_INLINE void request_publish(struct pending *pending, struct envelope envelope, unsigned flags)
{
    POKE(pending->envelope.peer, envelope.peer);
    POKE(pending->envelope.tag, envelope.tag);
    POKE(pending->flags, (uint16_t)flags);
}

/* Of an operation that is not counted, only whom it waits for is kept. */
HOT_INLINE void request_keep_uncounted(struct pending *pending, struct transfer transfer)
{
    request_publish(pending, transfer.envelope,
                    transfer.flags & (TRANSFER_SENDS | TRANSFER_RECEIVES));
}

HOT_INLINE struct request_slot *request_obtain_slot(MPI_Request request)
{
    if (request_is_shared(request))
        return NULL;
    struct request_slot *slot = index_find(ACQUIRE(request_slots.index), HANDLE_KEY(request));
    return LIKELY(slot) ? slot : request_add_slot(request);
}

/* Counts the posting call, if it is counted, and remembers what is left to settle. */
HOT_INLINE void request_post(const struct call *call, MPI_Request request, struct transfer transfer)
{
    if (UNLIKELY(!call->counted)) {
        struct request_slot *slot = request_obtain_slot(request);
        if (slot)
            request_keep_uncounted(&slot->pending, transfer);
        return;
    }
    unsigned size_class = transfer_size_class(transfer);
    struct cell *cell = call_count(call, size_class);
    struct peer *peer = transfer_count_bytes(call->site, cell, transfer);
    struct request_slot *slot = request_obtain_slot(request);
    if (!slot)
        return;
    /* Field by field: a whole struct would be built on the stack first. */
    struct pending *pending = &slot->pending;
    pending->site = call->site;
    pending->cell = cell;
    pending->peer = peer;
    pending->ticks = call->ticks;
    pending->sent = transfer.sent;
    pending->comm = transfer.comm;
    pending->size_class = (uint16_t)size_class;
    pending->shares_call = false;
    request_publish(pending, transfer.envelope, transfer.flags);
}

HOT_INLINE void request_settle(struct thread *thread, const struct pending *pending,
                               const MPI_Status *status)
{
    if (UNLIKELY(PEEK(requests_may_be_cancelled))) {
        request_amend(thread, pending, status);
    } else if (pending->flags & TRANSFER_AWAITS_STATUS) {
        uint64_t bytes = status_bytes(status);
        if (LIKELY(pending->site->thread == thread &&
                   size_class_of(bytes) == pending->size_class)) {
            BUMP(pending->cell->own.received, bytes);
            BUMP(pending->cell->own.unknown, -(uint64_t)1);
        } else {
            request_amend(thread, pending, status);
        }
    }
}

#endif
