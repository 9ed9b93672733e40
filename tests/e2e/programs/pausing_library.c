/* A library that pauses for its own reasons, as a tail call, and a program that uses it. */
#include <mpi.h>

void library_pause(void);

#ifdef LIBRARY
void library_pause(void)
{
    MPI_Pcontrol(0);
}
#else
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    library_pause();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    MPI_Finalize();
    return 0;
}
#endif
