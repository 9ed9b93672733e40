/* The closer look at a call that was long, or is being traced: whom it waited for. */
#ifndef HPCPROF_PMPI_OBSERVE_H
#define HPCPROF_PMPI_OBSERVE_H

#include "pmpi/status.h"
#include "pmpi/transfer.h"
#include "src/runtime/sources/waits/blocked.h"
#include "src/runtime/sources/waits/instances.h"

/* Name a message that the call has waited for; blocked_on_peers() follows. `comm` may have been
 * freed since it was used. */
void observe_send(struct thread *thread, int peer, uint64_t bytes);
void observe_receive(struct thread *thread, MPI_Comm comm, const MPI_Status *status, bool is_probe);

HOT_INLINE bool is_worth_observing(const struct call *call, uint64_t ticks)
{
    return UNLIKELY(ticks >= call->thread->detail_ticks) && call->counted;
}

/* For a blocking call; `status` is NULL if it receives nothing. */
HOT_INLINE void observe_transfer(const struct call *call, struct transfer transfer,
                                 const MPI_Status *status)
{
    if (!(transfer.flags & (TRANSFER_IS_MESSAGE | TRANSFER_HAS_COMM)) ||
        !is_worth_observing(call, call->ticks))
        return;
    if (transfer.flags & TRANSFER_TO_PEER)
        observe_send(call->thread, transfer.peer, transfer.sent);
    if (transfer.flags & TRANSFER_HAS_COMM)
        observe_receive(call->thread, transfer.comm, status, false);
    blocked_on_peers(call->site, call->ticks);
}

HOT_INLINE void observe_probe(const struct call *call, MPI_Comm comm, const MPI_Status *status,
                              uint64_t ticks)
{
    if (is_worth_observing(call, ticks)) {
        communicator_members(comm);
        observe_receive(call->thread, comm, status, true);
        blocked_on_peers(call->site, ticks);
    }
}

enum pattern {
    ALL_WAIT_FOR_ALL,
    ALL_WAIT_FOR_ROOT,
    ALL_AGREE, /* on a new communicator: all wait, but leave too far apart to align clocks by */
    SOME_WAIT, /* a reduction, a gather, a scan, neighbours, or a call on a window or file */
};

enum { NO_ROOT = -1 };

RARELY_CALLED void observe_name_communicator(MPI_Comm comm, struct members *members);
RARELY_CALLED void observe_keep(struct call call, const struct members *members,
                                enum pattern pattern, uint64_t work_ticks, uint64_t paused_arrival);
void observe_trace_collective(struct thread *thread, const struct members *members, int root,
                              uint64_t sent, uint64_t received);

/* In a pause the clock stands, but the others still need to know when this rank came. */
HOT_INLINE uint64_t observe_arrival(const struct call *call, MPI_Comm comm)
{
    if (LIKELY(call->counted))
        return 0;
    const struct members *members = communicator_if_known(comm);
    bool is_first = !members || !members->number;
    bool will_be_kept = is_first || (instance_is_sampled(members->number + 1) &&
                                     communicator_member_count(members) > 1);
    return will_be_kept ? clock_wall() : 0;
}

/* Counts the collective on its communicator, and returns the work since the last one there. `comm`
 * is used only if `members` has no number yet. */
HOT_INLINE uint64_t observe_next_collective(const struct call *call, MPI_Comm comm,
                                            struct members *members)
{
    uint64_t useful = call->start + call->ticks - call->thread->mpi_ticks;
    if (UNLIKELY(!members->number)) {
        observe_name_communicator(comm, members);
        members->useful_ticks = useful;
    }
    uint64_t work = useful - members->useful_ticks;
    members->useful_ticks = useful;
    members->number++;
    return work;
}

HOT_INLINE void observe_among(const struct call *call, MPI_Comm comm, struct members *members,
                              enum pattern pattern, uint64_t paused_arrival)
{
    uint64_t work = observe_next_collective(call, comm, members);
    if (UNLIKELY(instance_is_wanted(members->number, call->ticks, work)) &&
        communicator_member_count(members) > 1)
        observe_keep(*call, members, pattern, work, paused_arrival);
}

/* For a blocking collective that has succeeded, and has been counted if it is to be. */
HOT_INLINE void observe_collective(const struct call *call, MPI_Comm comm, enum pattern pattern,
                                   uint64_t paused_arrival)
{
    observe_among(call, comm, communicator_members(comm), pattern, paused_arrival);
}

HOT_INLINE void observe_collective_bytes(const struct call *call, MPI_Comm comm, int root,
                                         struct transfer transfer)
{
    if (trace_is_on(call->thread))
        observe_trace_collective(call->thread, communicator_members(comm), root, transfer.sent,
                                 transfer.received);
}

#endif
