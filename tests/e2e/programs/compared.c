/* A region that divides among the ranks and one that does not; the argument stretches the first. */
#include <mpi.h>

#include "plant.h"
#include "tasks.h"

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    begin("divided");
    truth("divided", nap(0.4 * strtod(argv[1], NULL) / size));
    end();
    begin("repeated");
    truth("repeated", nap(0.1));
    end();
    MPI_Finalize();
    return 0;
}
