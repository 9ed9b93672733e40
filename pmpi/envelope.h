/* Whom a call waits for, so that a hung or killed job can tell. */
#ifndef HPCPROF_PMPI_ENVELOPE_H
#define HPCPROF_PMPI_ENVELOPE_H

#include "pmpi/handles.h"
#include "src/runtime/core/calls/call.h"

RARELY_CALLED int envelope_translate(MPI_Comm comm, int rank);

/* A world rank, MPI_ANY_SOURCE or MPI_PROC_NULL; or else MPI_UNDEFINED. The arguments may be
 * invalid, so MPI is asked only about a communicator that is known to exist. */
HOT_INLINE int envelope_peer(MPI_Comm comm, int rank)
{
    if (LIKELY(comm == library.world) || UNLIKELY(rank < 0))
        return rank;
    const struct members *members = index_find(ACQUIRE(communicators.index), HANDLE_KEY(comm));
    if (UNLIKELY(!members) || UNLIKELY(rank >= members->peers))
        return MPI_UNDEFINED;
    int known = PEEK(members->world_ranks[rank]);
    return LIKELY(known > 0) ? known - 1 : envelope_translate(comm, rank);
}

/* For a call that is about to block or poll. */
HOT_INLINE void envelope_announce(const struct call *call, enum position_direction direction,
                                  MPI_Comm comm, int rank, int tag)
{
    POKE(call->thread->calls.direction, direction);
    POKE(call->thread->calls.envelope.tag, tag);
    POKE(call->thread->calls.envelope.peer, envelope_peer(comm, rank));
}

/* After the poll has started. A tight loop renews its envelope only now and then. */
HOT_INLINE void envelope_announce_poll(const struct call *call, bool is_same_site, MPI_Comm comm,
                                       int source, int tag)
{
    enum { POLLS_BETWEEN = 256 };
    if (UNLIKELY(!is_same_site || !call->counted ||
                 call->thread->polling.streak % POLLS_BETWEEN == 0))
        envelope_announce(call, POSITION_RECEIVES, comm, source, tag);
}

/* MPI does not show which half of an exchange is unfinished; the receive stands for both. */
HOT_INLINE void envelope_announce_exchange(const struct call *call, MPI_Comm comm, int dest,
                                           int tag, int source, int source_tag)
{
    if (LIKELY(source != MPI_PROC_NULL))
        envelope_announce(call, POSITION_RECEIVES, comm, source, source_tag);
    else
        envelope_announce(call, POSITION_SENDS, comm, dest, tag);
}

/* The call's peer, as envelope_peer() gave it. */
HOT_INLINE int envelope_announced(const struct call *call)
{
    return call->thread->calls.envelope.peer;
}

/* See call_describe_message. */
void envelope_describe(const struct thread *thread, const struct site *site,
                       struct position_row *position);

#endif
