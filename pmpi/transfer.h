/* The bytes that one call moves, and how they are counted. */
#ifndef HPCPROF_PMPI_TRANSFER_H
#define HPCPROF_PMPI_TRANSFER_H

#include "pmpi/handles.h"
#include "src/runtime/core/calls/call.h"
#include "src/runtime/sources/trace/trace.h"

enum transfer_flag {
    TRANSFER_SIZED = 1 << 0,         /* it has a message, though perhaps an empty one */
    TRANSFER_TO_PEER = 1 << 1,       /* `sent` goes into the matrix */
    TRANSFER_FROM_PEER = 1 << 2,     /* `received` does: the target of a get does not know of it */
    TRANSFER_AWAITS_STATUS = 1 << 3, /* `received` is a limit; the status will tell what arrived */
    TRANSFER_IS_MESSAGE = 1 << 4,    /* point to point, and so can be cancelled */
    TRANSFER_HAS_COMM = 1 << 5,      /* the status will name a sender in `comm` */
    TRANSFER_IS_COLLECTIVE = 1 << 6,
    TRANSFER_SENDS = 1 << 7,    /* to `envelope` */
    TRANSFER_RECEIVES = 1 << 8, /* from `envelope`, whether or not it sends too */
    TRANSFER_READS_STATUS = TRANSFER_AWAITS_STATUS | TRANSFER_IS_MESSAGE,
};

struct transfer {
    uint64_t sent, received;
    int peer;
    unsigned flags;
    int tag;
    MPI_Comm comm;
    struct envelope envelope;
};

HOT_INLINE struct transfer no_transfer(void)
{
    return (struct transfer){.peer = NO_PEER};
}

HOT_INLINE struct transfer transfer_of(uint64_t sent, uint64_t received)
{
    return (struct transfer){
        .sent = sent, .received = received, .peer = NO_PEER, .flags = TRANSFER_SIZED};
}

HOT_INLINE unsigned transfer_size_class(struct transfer transfer)
{
    return transfer.flags & TRANSFER_SIZED ? size_class_of(LARGER(transfer.sent, transfer.received))
                                           : SIZE_CLASS_NONE;
}

/* Returns the peer that was sent to, if any. */
HOT_INLINE struct peer *transfer_count_bytes(struct site *site, struct cell *cell,
                                             struct transfer transfer)
{
    BUMP(cell->own.sent, transfer.sent);
    if (transfer.flags & TRANSFER_AWAITS_STATUS)
        BUMP(cell->own.unknown, 1);
    else
        BUMP(cell->own.received, transfer.received);
    if (transfer.flags & TRANSFER_FROM_PEER && LIKELY(transfer.peer >= 0))
        site_count_message(site, (uint32_t)transfer.peer, PEER_FETCHED_FROM, transfer.received);
    if (!(transfer.flags & TRANSFER_TO_PEER) || UNLIKELY(transfer.peer < 0))
        return NULL;
    if (transfer.flags & TRANSFER_IS_MESSAGE && trace_is_on(site->thread))
        trace_add(site->thread, (struct trace_event){TRACE_SEND, (uint32_t)transfer.peer,
                                                     transfer.sent, (uint32_t)transfer.tag});
    return site_count_message(site, (uint32_t)transfer.peer, PEER_SENT_TO, transfer.sent);
}

HOT_INLINE struct peer *transfer_count(const struct call *call, struct transfer transfer)
{
    return transfer_count_bytes(call->site, call_count(call, transfer_size_class(transfer)),
                                transfer);
}

#endif
