/* Prints the rank's peak memory in KiB, after a little of everything. */
#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    struct rusage usage;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 100000; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return 0;
}
