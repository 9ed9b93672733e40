/* A request's bytes belong to the call that posted or started it, but what a receive brought is
 * known only when it completes. Each handle that MPI has ever returned has a slot, which belongs,
 * like the request, to whichever thread holds the handle; so slots need no lock. */
#ifndef HPCPROF_PMPI_REQUESTS_H
#define HPCPROF_PMPI_REQUESTS_H

#include "pmpi/observe.h"

/* An operation under way, and what has been counted for it so far. */
struct pending {
    struct site *site; /* NULL if it was not counted */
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
    struct envelope envelope;
    uint16_t size_class;
    uint16_t flags;   /* 0 once it is over */
    bool shares_call; /* started together with others, so the call's size is their sum */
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

/* The closer look at a request that `site` has completed after `ticks` of waiting. */
void request_observe(const struct pending *pending, const MPI_Status *status, struct site *site,
                     uint64_t ticks);

void request_forget(const MPI_Request *request);
void requests_expect_cancellation(void);
void request_amend(struct thread *thread, const struct pending *pending, const MPI_Status *status);

/* Handles that stand for many completed operations at once have no slot. */
HOT_INLINE bool request_is_shared(MPI_Request request)
{
#ifdef OPEN_MPI
    return request == library.request_done || request == library.request_null;
#else
    return (uint32_t)request >> 30 < 2; /* MPICH's invalid and built-in kinds */
#endif
}

HOT_INLINE struct request_slot *request_slot(MPI_Request request)
{
    return request_is_shared(request)
               ? NULL
               : index_find(ACQUIRE(request_slots.index), HANDLE_KEY(request));
}

/* Of an operation that is not counted, only whom it waits for is kept. */
HOT_INLINE struct pending request_uncounted(struct transfer transfer)
{
    return (struct pending){.envelope = transfer.envelope,
                            .flags = transfer.flags & (TRANSFER_SENDS | TRANSFER_RECEIVES)};
}

/* Counts the posting call, if it is counted, and remembers what is left to settle. */
HOT_INLINE void request_post(const struct call *call, MPI_Request request, struct transfer transfer)
{
    struct pending pending = request_uncounted(transfer);
    pending.ticks = call->ticks;
    pending.sent = transfer.sent;
    pending.comm = transfer.comm;
    if (LIKELY(call->counted)) {
        pending.site = call->site;
        pending.flags = (uint16_t)transfer.flags;
        pending.size_class = (uint16_t)transfer_size_class(transfer);
        pending.cell = call_count(call, pending.size_class);
        pending.peer = transfer_count_bytes(call->site, pending.cell, transfer);
    }
    if (request_is_shared(request))
        return;
    struct request_slot *slot = index_find(ACQUIRE(request_slots.index), HANDLE_KEY(request));
    if (LIKELY(slot) || (slot = request_add_slot(request)))
        slot->pending = pending;
}

HOT_INLINE void request_settle(struct thread *thread, const struct pending *pending,
                               const MPI_Status *status)
{
    if (UNLIKELY(PEEK(requests_may_be_cancelled))) {
        request_amend(thread, pending, status);
    } else if (pending->flags & TRANSFER_AWAITS_STATUS) {
        uint64_t bytes = status_bytes(status);
        if (LIKELY(pending->site->thread == thread && size_class_of(bytes) == pending->size_class))
            BUMP(pending->cell->own.received, bytes);
        else
            request_amend(thread, pending, status);
    }
}

#endif
