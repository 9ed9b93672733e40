/* What point-to-point, one-sided and file calls move. */
#ifndef HPCPROF_PMPI_MESSAGES_H
#define HPCPROF_PMPI_MESSAGES_H

#include "pmpi/collectives.h"
#include "pmpi/envelope.h"
#include "pmpi/status.h"
#include "src/runtime/base/notes.h"

/* `peer` is the world rank of `dest` if that has been looked up already; otherwise negative. */
HOT_INLINE struct transfer message_sent_to(int peer, int64_t count, MPI_Datatype type, int dest,
                                           int tag, MPI_Comm comm)
{
    if (UNLIKELY(dest == MPI_PROC_NULL))
        return transfer_of(0, 0);
    if (peer < 0)
        peer = communicator_peer(comm, dest);
    return (struct transfer){.sent = datatype_bytes(count, type),
                             .peer = peer,
                             .flags = TRANSFER_SIZED | TRANSFER_TO_PEER | TRANSFER_IS_MESSAGE |
                                      TRANSFER_SENDS,
                             .tag = tag,
                             .envelope = {LIKELY(peer >= 0) ? peer : MPI_UNDEFINED, tag}};
}

HOT_INLINE struct transfer message_sent(int64_t count, MPI_Datatype type, int dest, int tag,
                                        MPI_Comm comm)
{
    return message_sent_to(NO_PEER, count, type, dest, tag, comm);
}

HOT_INLINE struct transfer status_received(const MPI_Status *status)
{
    return transfer_of(0, status ? status_bytes(status) : 0);
}

HOT_INLINE struct transfer receive_from(struct envelope envelope, struct transfer transfer)
{
    transfer.flags |= TRANSFER_RECEIVES;
    transfer.envelope = envelope;
    return transfer;
}

HOT_INLINE struct transfer bytes_expected(int64_t count, MPI_Datatype type)
{
    return (struct transfer){.received = datatype_bytes(count, type),
                             .peer = NO_PEER,
                             .flags =
                                 TRANSFER_SIZED | TRANSFER_AWAITS_STATUS | TRANSFER_IS_MESSAGE};
}

/* For a message that a probe has matched. */
HOT_INLINE struct transfer match_expected(int64_t count, MPI_Datatype type)
{
    return receive_from((struct envelope){MPI_UNDEFINED, MPI_UNDEFINED},
                        bytes_expected(count, type));
}

/* The communicator is learnt now, while it is sure to exist, unless `peer` was found in it. */
HOT_INLINE struct transfer from_member_of(MPI_Comm comm, int peer, struct transfer transfer)
{
    if (UNLIKELY(peer < 0) && comm != library.world)
        communicator_members(comm);
    transfer.flags |= TRANSFER_HAS_COMM;
    transfer.comm = comm;
    return transfer;
}

HOT_INLINE struct transfer message_received(const MPI_Status *status, MPI_Comm comm,
                                            const struct call *call)
{
    return from_member_of(comm, envelope_announced(call), status_received(status));
}

HOT_INLINE struct transfer message_expected(int64_t count, MPI_Datatype type, int source, int tag,
                                            MPI_Comm comm)
{
    if (UNLIKELY(source == MPI_PROC_NULL))
        return transfer_of(0, 0);
    int peer = envelope_peer(comm, source);
    return from_member_of(comm, peer,
                          receive_from((struct envelope){peer, tag}, bytes_expected(count, type)));
}

/* The two sides of a partitioned transfer must agree on its size. */
static inline struct transfer partitions_expected(int64_t count, MPI_Datatype type, int source,
                                                  int tag, MPI_Comm comm)
{
    if (source == MPI_PROC_NULL)
        return transfer_of(0, 0);
    return receive_from((struct envelope){envelope_peer(comm, source), tag},
                        transfer_of(0, datatype_bytes(count, type)));
}

/* MPICH leaves the status of MPI_Isendrecv unset. */
static inline struct transfer exchange_expected(int64_t count, MPI_Datatype type, int source,
                                                int tag, MPI_Comm comm)
{
#ifdef OPEN_MPI
    return message_expected(count, type, source, tag, comm);
#else
    NOTE_ONCE(
        "This MPI does not say what MPI_Isendrecv received, so its buffer's size is counted.");
    return partitions_expected(count, type, source, tag, comm);
#endif
}

HOT_INLINE struct transfer exchange(struct transfer out, struct transfer in)
{
    return (struct transfer){.sent = out.sent,
                             .received = in.received,
                             .peer = out.peer,
                             .flags = out.flags | in.flags,
                             .tag = out.tag,
                             .comm = in.comm,
                             .envelope = in.flags & TRANSFER_RECEIVES ? in.envelope : out.envelope};
}

static inline struct transfer put(int64_t count, MPI_Datatype type, int target, MPI_Win win)
{
    if (target == MPI_PROC_NULL)
        return transfer_of(0, 0);
    return (struct transfer){.sent = datatype_bytes(count, type),
                             .peer = window_peer(win, target),
                             .flags = TRANSFER_SIZED | TRANSFER_TO_PEER};
}

static inline struct transfer get(int64_t count, MPI_Datatype type, int target, MPI_Win win)
{
    if (target == MPI_PROC_NULL)
        return transfer_of(0, 0);
    return (struct transfer){.received = datatype_bytes(count, type),
                             .peer = window_peer(win, target),
                             .flags = TRANSFER_SIZED | TRANSFER_FROM_PEER};
}

/* With MPI_NO_OP the origin's arguments are ignored. */
static inline struct transfer update(struct blocks origin, struct blocks result, MPI_Op op,
                                     int target, MPI_Win win)
{
    struct transfer in = get(result.count, result.type, target, win);
    return op == library.no_op ? in : exchange(put(origin.count, origin.type, target, win), in);
}

static inline struct transfer file_written(int64_t count, MPI_Datatype type)
{
    return transfer_of(datatype_bytes(count, type), 0);
}

static inline struct transfer file_expected(int64_t count, MPI_Datatype type)
{
    POKE(library.objects_outlast_waits, false);
    return (struct transfer){.received = datatype_bytes(count, type),
                             .peer = NO_PEER,
                             .flags = TRANSFER_SIZED | TRANSFER_AWAITS_STATUS};
}

#endif
