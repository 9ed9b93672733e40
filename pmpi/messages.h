/* What point-to-point, one-sided and file calls move. */
#ifndef HPCPROF_PMPI_MESSAGES_H
#define HPCPROF_PMPI_MESSAGES_H

#include "pmpi/collectives.h"
#include "pmpi/status.h"
#include "src/runtime/base/notes.h"

HOT_INLINE struct transfer message_sent(int64_t count, MPI_Datatype type, int dest, int tag,
                                        MPI_Comm comm)
{
    if (UNLIKELY(dest == MPI_PROC_NULL))
        return transfer_of(0, 0);
    return (struct transfer){datatype_bytes(count, type), 0, communicator_peer(comm, dest),
                             TRANSFER_SIZED | TRANSFER_TO_PEER | TRANSFER_IS_MESSAGE, tag};
}

HOT_INLINE struct transfer status_received(const MPI_Status *status)
{
    return transfer_of(0, status ? status_bytes(status) : 0);
}

HOT_INLINE struct transfer match_expected(int64_t count, MPI_Datatype type, int source)
{
    if (UNLIKELY(source == MPI_PROC_NULL))
        return transfer_of(0, 0);
    return (struct transfer){0, datatype_bytes(count, type), NO_PEER,
                             TRANSFER_SIZED | TRANSFER_AWAITS_STATUS | TRANSFER_IS_MESSAGE};
}

/* The communicator is learnt now, while it is sure to exist. */
HOT_INLINE struct transfer from_member_of(MPI_Comm comm, struct transfer transfer)
{
    if (UNLIKELY(comm != library.world))
        communicator_members(comm);
    transfer.flags |= TRANSFER_HAS_COMM;
    transfer.comm = comm;
    return transfer;
}

HOT_INLINE struct transfer message_received(const MPI_Status *status, MPI_Comm comm)
{
    return from_member_of(comm, status_received(status));
}

HOT_INLINE struct transfer message_expected(int64_t count, MPI_Datatype type, int source,
                                            MPI_Comm comm)
{
    return from_member_of(comm, match_expected(count, type, source));
}

/* The two sides of a partitioned transfer must agree on its size. */
static inline struct transfer partitions_expected(int64_t count, MPI_Datatype type, int source)
{
    return transfer_of(0, source == MPI_PROC_NULL ? 0 : datatype_bytes(count, type));
}

/* MPICH leaves the status of MPI_Isendrecv unset. */
static inline struct transfer exchange_expected(int64_t count, MPI_Datatype type, int source,
                                                MPI_Comm comm)
{
#ifdef OPEN_MPI
    return message_expected(count, type, source, comm);
#else
    NOTE_ONCE(
        "This MPI does not say what MPI_Isendrecv received, so its buffer's size is counted.");
    return partitions_expected(count, type, source);
#endif
}

HOT_INLINE struct transfer exchange(struct transfer out, struct transfer in)
{
    return (struct transfer){out.sent, in.received, out.peer, out.flags | in.flags,
                             out.tag,  in.comm};
}

static inline struct transfer put(int64_t count, MPI_Datatype type, int target, MPI_Win win)
{
    if (target == MPI_PROC_NULL)
        return transfer_of(0, 0);
    return (struct transfer){datatype_bytes(count, type), 0, window_peer(win, target),
                             TRANSFER_SIZED | TRANSFER_TO_PEER};
}

static inline struct transfer get(int64_t count, MPI_Datatype type, int target, MPI_Win win)
{
    if (target == MPI_PROC_NULL)
        return transfer_of(0, 0);
    return (struct transfer){0, datatype_bytes(count, type), window_peer(win, target),
                             TRANSFER_SIZED | TRANSFER_FROM_PEER};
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
    return (struct transfer){0, datatype_bytes(count, type), NO_PEER,
                             TRANSFER_SIZED | TRANSFER_AWAITS_STATUS};
}

#endif
