/* Tells the runtime who this rank is, once MPI knows. */
#ifndef HPCPROF_PMPI_LIFECYCLE_H
#define HPCPROF_PMPI_LIFECYCLE_H

#include "pmpi/library.h"

void lifecycle_leave_init(int result);
void lifecycle_enter_finalize(void);
void lifecycle_leave_finalize(void);

/* MPI_Finalize holds the clock, but the calls of a callback that it runs still count. If this
 * returns true, the other must follow. */
bool lifecycle_enter_callback(struct thread *thread);
void lifecycle_leave_callback(void);

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
#define HAVE_SESSIONS 1
void lifecycle_open_session(MPI_Session session);
void lifecycle_close_session(const MPI_Session *session);
#endif

/* A new handle on the group of all ranks, for the caller to free. */
bool lifecycle_world_group(MPI_Group *group);

#endif
