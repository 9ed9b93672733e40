/* An Open MPI request handle points to an object that holds the request's status and whether it is
 * complete. Reading them is no MPI call, so it changes nothing, and a signal handler can do it.
 * The object of a point-to-point request comes from a pool, and is readable until MPI_Finalize. */
#ifndef HPCPROF_PMPI_REQUEST_OBJECTS_H
#define HPCPROF_PMPI_REQUEST_OBJECTS_H

#include "pmpi/library.h"

/* Call it once MPI is initialised, with the text of MPI_Get_library_version. */
void request_objects_examine(const char *version);

/* False with another MPI, or with objects that are not laid out as expected. */
HOT_INLINE bool request_objects_are_readable(void)
{
#ifdef OPEN_MPI
    return PEEK(library.status_offset) != 0;
#else
    return false;
#endif
}

HOT_INLINE const MPI_Status *request_object_status(MPI_Request request)
{
    return (const MPI_Status *)((uintptr_t)request + library.status_offset);
}

bool request_object_is_complete(MPI_Request request);

#endif
