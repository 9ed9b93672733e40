/* MPI on one rank, without a launcher. */
#include "support.h"

#include <mpi.h>

void with_mpi(body_fn body)
{
    int provided;
    CHECK(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) == MPI_SUCCESS);
    CHECK(provided >= MPI_THREAD_SERIALIZED);
    mpi_calls(1);
    body();
    CHECK(MPI_Finalize() == MPI_SUCCESS);
}

void mpi_calls(int count)
{
    long total = 0;
    for (int i = 0; i < count; i++) {
        int sum, received;
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Sendrecv(&sum, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        total += received;
    }
    say("MPI summed", total);
}
