/* The evidence from which reports work out who waited for whom: the time blocked on each peer
 * (blocked.h), and a selection of single collective calls (instances.h). MPI's wrappers add to
 * both. */
#include "src/runtime/sources/waits/blocked.h"
#include "src/runtime/sources/waits/instances.h"

static bool start(void)
{
    instances_start();
    return true;
}

struct source waits_source = {
    .name = "waits",
    .start = start,
    .thread_bytes = sizeof(struct thread_blocking),
    .on.process_was_forked = instances_forget_in_child,
    .on.thread_created = blocked_prepare_thread,
    .on.add_site_rows = blocked_add_rows,
    .on.add_process_rows = instances_add_rows,
};
