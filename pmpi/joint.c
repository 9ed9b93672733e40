#include "pmpi/joint.h"

uint64_t joint_start(struct call *call)
{
    call_start_rarely(call);
    return call->counted ? 0 : clock_wall();
}

void joint_stop_and_count(struct call *call)
{
    call_stop(call);
    if (call->counted)
        call_count(call, SIZE_CLASS_NONE);
}

void joint_observe_parent(const struct call *call, MPI_Comm parent, int result,
                          enum pattern pattern, uint64_t paused_arrival)
{
    bool is_valid =
        result == MPI_SUCCESS || parent == library.world || communicator_if_known(parent);
    if (is_valid)
        observe_collective(call, parent, pattern, paused_arrival);
}

void joint_observe(const struct call *call, struct members *members, uint64_t paused_arrival)
{
    if (members && members->number)
        observe_among(call, library.comm_null, members, SOME_WAIT, paused_arrival);
}
