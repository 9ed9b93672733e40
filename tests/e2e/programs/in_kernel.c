/* MPI calls whose time is nearly all the kernel's, each followed by others that have none. */
#include <mpi.h>

#include "plant.h"

int main(int argc, char **argv)
{
    int bytes = (int)strtol(argv[1], NULL, 10);
    char *data = memset(malloc(bytes), 1, bytes);
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    double writing = 0;
    while (writing < 1) {
        double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        MPI_File_write_at(file, 0, data, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
        writing += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        MPI_Comm_free(&copy);
    }
    truth("writing", writing);
    MPI_File_close(&file);
    free(data);
    return MPI_Finalize();
}
