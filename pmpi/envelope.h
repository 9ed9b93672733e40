/* Whom a call waits for, so that a hung or killed job can tell. */
#ifndef HPCPROF_PMPI_ENVELOPE_H
#define HPCPROF_PMPI_ENVELOPE_H

#include "pmpi/handles.h"
#include "src/runtime/calls/call.h"

/* A world rank, MPI_ANY_SOURCE or MPI_PROC_NULL; or else MPI_UNDEFINED. The arguments may be
 * invalid, so MPI is asked only about a communicator that is known to exist. */
HOT_INLINE int envelope_peer(MPI_Comm comm, int rank)
{
    if (LIKELY(comm == library.world) || rank < 0)
        return rank;
    const struct members *members = index_find(ACQUIRE(communicators.index), HANDLE_KEY(comm));
    int peer = LIKELY(members) ? communicator_peer_among(members, comm, rank) : NO_PEER;
    return LIKELY(peer >= 0) ? peer : MPI_UNDEFINED;
}

/* For a call that is about to block or poll. Returns the peer, as envelope_peer() gives it. */
HOT_INLINE int envelope_announce(const struct call *call, enum position_direction direction,
                                 MPI_Comm comm, int rank, int tag)
{
    int peer = envelope_peer(comm, rank);
    POKE(call->thread->calls.direction, direction);
    POKE(call->thread->calls.envelope.peer, peer);
    POKE(call->thread->calls.envelope.tag, tag);
    return peer;
}

/* MPI does not show which half of an exchange is unfinished; the receive stands for both. */
HOT_INLINE int envelope_announce_exchange(const struct call *call, MPI_Comm comm, int dest, int tag,
                                          int source, int source_tag)
{
    return LIKELY(source != MPI_PROC_NULL)
               ? envelope_announce(call, POSITION_RECEIVES, comm, source, source_tag)
               : envelope_announce(call, POSITION_SENDS, comm, dest, tag);
}

/* See call_describe_message. */
void envelope_describe(const struct thread *thread, const struct site *site,
                       struct position_row *position);

#endif
