/* Marks a region and has it written before it turns out to be a rank. */
#include <glob.h>
#include <mpi.h>

#include "plant.h"
#include "tasks.h"

int main(int argc, char **argv)
{
    glob_t found;
    begin("before");
    spin(0.01);
    end();
    for (int i = 0; i < 6000 && glob("results/*/*.trace", 0, NULL, &found) != 0; i++)
        nap(0.01);
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
