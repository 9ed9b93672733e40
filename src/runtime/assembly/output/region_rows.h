/* A thread's regions as rows. */
#ifndef HPCPROF_RUNTIME_REGION_ROWS_H
#define HPCPROF_RUNTIME_REGION_ROWS_H

#include "src/runtime/core/thread_part.h"

/* `root_mpi_ns` is its time in MPI outside any named region. The thread's own row must come next.
 */
void region_rows_add(const struct thread_part *part, uint64_t root_mpi_ns);

#endif
