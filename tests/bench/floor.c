/* The least that a profiler can do: read the clock before and after a call. */
#include <mpi.h>

#include "src/runtime/base/clock.h"

static __thread volatile uint64_t ticks __attribute__((tls_model("initial-exec")));

#define TIMED(call)                  \
    uint64_t start = clock_cycles(); \
    int result = call;               \
    ticks += clock_cycles() - start; \
    return result

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    TIMED(PMPI_Allreduce(out, in, count, type, op, comm));
}

int MPI_Irecv(void *in, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    TIMED(PMPI_Irecv(in, count, type, source, tag, comm, request));
}

int MPI_Isend(const void *out, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    TIMED(PMPI_Isend(out, count, type, dest, tag, comm, request));
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    TIMED(PMPI_Waitall(count, requests, statuses));
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    TIMED(PMPI_Iprobe(source, tag, comm, found, status));
}
