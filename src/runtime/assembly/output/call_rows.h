/* A thread's MPI calls and their peers, and where it is now, as rows. */
#ifndef HPCPROF_RUNTIME_CALL_ROWS_H
#define HPCPROF_RUNTIME_CALL_ROWS_H

#include "src/runtime/core/sites.h"
#include "src/runtime/core/thread_part.h"

/* Where a thread was when its part of the snapshot began. */
struct whereabouts {
    const struct site *site; /* NULL outside MPI */
    uint64_t call_start;
    const struct region *region; /* NULL if it has exited */
};

struct whereabouts call_rows_locate(const struct thread *thread);

/* For `sites` and all older ones. Without details there are only sites and calls. Returns the time
 * of the calls that were made outside any named region. */
uint64_t call_rows_add(const struct thread_part *part, const struct site *sites,
                       const struct whereabouts *whereabouts, bool with_details);

void call_rows_add_position(const struct thread_part *part, const struct whereabouts *whereabouts);

#endif
