/* Another PMPI tool: counts barriers, and makes a call of its own in each. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    int size;
    barriers++;
    PMPI_Comm_size(comm, &size);
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    printf("second tool saw %d\n", barriers);
    return PMPI_Finalize();
}
