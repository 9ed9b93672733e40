#include "pmpi/request_objects.h"

/* The part of ompi_request_t that we read. What comes before it differs between builds. */
struct outcome {
    MPI_Status status;
    uintptr_t completion; /* COMPLETED, or else whoever waits for it */
};

enum { COMPLETED = 1 };

/* The predefined request that is always complete has a status that nothing else in it resembles. */
void request_objects_examine(const char *version)
{
#ifdef OPEN_MPI
    enum { LAST_OFFSET = 128 };
    library.is_open_mpi_4 = starts_with(version, "Open MPI v4.");
    for (size_t offset = sizeof(void *); library.request_done && offset <= LAST_OFFSET;
         offset += sizeof(void *)) {
        const struct outcome *outcome = (const void *)((uintptr_t)library.request_done + offset);
        if (outcome->status.MPI_SOURCE == MPI_PROC_NULL && outcome->status.MPI_TAG == MPI_ANY_TAG &&
            outcome->status.MPI_ERROR == MPI_SUCCESS && outcome->completion == COMPLETED) {
            POKE(library.objects_outlast_waits, !library.multithreaded);
            POKE(library.status_offset, offset);
            return;
        }
    }
#endif
}

bool request_object_is_complete(MPI_Request request)
{
    const struct outcome *outcome = (const void *)request_object_status(request);
    return ACQUIRE(outcome->completion) == COMPLETED;
}
