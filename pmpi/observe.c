#include "pmpi/observe.h"

#include "pmpi/naming.h"
#include "src/runtime/core/process.h"

void observe_send(struct thread *thread, int peer, uint64_t bytes)
{
    blocked_add_message(thread, peer, false, bytes);
}

void observe_receive(struct thread *thread, MPI_Comm comm, const MPI_Status *status, bool is_probe)
{
    if (!status || status->MPI_SOURCE < 0 || status_is_cancelled(status) ||
        (comm != library.world && !communicator_if_known(comm)))
        return;
    int peer = communicator_peer(comm, status->MPI_SOURCE);
    blocked_add_message(thread, peer, true, is_probe ? 0 : status_bytes(status));
    if (trace_is_on(thread) && peer >= 0 && !is_probe)
        trace_add(thread, (struct trace_event){TRACE_RECEIVE, (uint32_t)peer, status_bytes(status),
                                               (uint32_t)status->MPI_TAG});
}

void observe_name_communicator(MPI_Comm comm, struct members *members)
{
    members->number = naming_first_number(naming_id(comm));
}

void observe_keep(struct call call, const struct members *members, enum pattern pattern,
                  uint64_t work_ticks, uint64_t paused_arrival)
{
    uint32_t count = communicator_member_count(members);
    if (pattern == ALL_WAIT_FOR_ALL && count == process_ranks())
        process_note_in_step();
    if (!call.ticks && !paused_arrival)
        return;
    uint64_t span = paused_arrival ? clock_wall() - paused_arrival : call.ticks;
    uint32_t flags = (call.counted && !paused_arrival ? INSTANCE_COLLECTED : 0) |
                     (pattern == SOME_WAIT ? INSTANCE_UNSYNCHRONISED : 0);
    instances_add((struct instance){.site = call.site,
                                    .number = members->number,
                                    .members = count,
                                    .flags = flags,
                                    .blocked_ticks = span,
                                    .span_ticks = span,
                                    .work_ticks = work_ticks});
}

void observe_trace_collective(struct thread *thread, const struct members *members, int root,
                              uint64_t sent, uint64_t received)
{
    enum { GROUP_BITS_DROPPED = 36 }; /* the rest still tell a run's groups apart, in fewer bytes */
    if (!members->is_inter)
        trace_add(thread, (struct trace_event){TRACE_COLLECTIVE, (uint32_t)members->rank,
                                               members->group_id >> GROUP_BITS_DROPPED,
                                               (uint64_t)(root < 0 ? 0 : root + 1)});
    if (sent || received)
        trace_add(thread, (struct trace_event){TRACE_BYTES, 0, sent, received});
}
