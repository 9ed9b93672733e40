/* Three ranks in calls on communicators, windows and files, with the last rank late. */
#include <mpi.h>

#include "plant.h"

enum { LATE_RANK = 2, LARGE = 64 << 20 };
#define DELAY_S 0.1
#define WORLD MPI_COMM_WORLD

#define LATE(call)                    \
    do {                              \
        MPI_Barrier(WORLD);           \
        if (rank == LATE_RANK)        \
            nap(DELAY_S);             \
        CHECK((call) == MPI_SUCCESS); \
    } while (0)

static void communicators(void)
{
    MPI_Comm copy, part, grid;
    int size = 3, periodic = 0;
    LATE(MPI_Comm_dup(WORLD, &copy));
    LATE(MPI_Comm_split(copy, rank ? 0 : MPI_UNDEFINED, 0, &part));
    LATE(MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &grid));
}

static void windows(void)
{
    MPI_Win win;
    int cell = 0, *memory;
    LATE(MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, WORLD, &win));
    LATE(MPI_Win_fence(0, win));
    LATE(MPI_Win_free(&win));
    LATE(MPI_Win_allocate(sizeof cell, 1, MPI_INFO_NULL, WORLD, &memory, &win));
    LATE(MPI_Win_fence(0, win));
    LATE(MPI_Win_free(&win));
}

static void turns(void)
{
    MPI_Win win;
    int cell = 0;
    MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, WORLD, &win);
    for (int turn = 0; turn < 3; turn++) {
        if (rank == turn)
            nap(DELAY_S);
        MPI_Win_fence(0, win);
    }
    MPI_Win_free(&win);
}

static void files(void)
{
    MPI_File file;
    int cell = 0;
    LATE(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    LATE(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    LATE(MPI_File_write_at_all(file, rank, &cell, 1, MPI_INT, MPI_STATUS_IGNORE));
    LATE(MPI_File_sync(file));
    LATE(MPI_File_read_at_all(file, rank, &cell, 1, MPI_INT, MPI_STATUS_IGNORE));
    LATE(MPI_File_write_ordered(file, &cell, 1, MPI_INT, MPI_STATUS_IGNORE));
    LATE(MPI_File_close(&file));
}

/* The barrier takes up the lateness, so all come to the write together. */
static void unequal_writes(void)
{
    MPI_File file;
    char *data = calloc(LARGE, 1);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    for (int step = 0; step < 4; step++) {
        LATE(MPI_Barrier(WORLD));
        double arrival = now();
        MPI_File_write_at_all(file, rank ? LARGE + rank : 0, data, rank ? 1 : LARGE, MPI_BYTE,
                              MPI_STATUS_IGNORE);
        char name[32];
        snprintf(name, sizeof name, "arrival%d", step);
        truth(name, arrival);
    }
    MPI_File_close(&file);
    free(data);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(communicators), SCENARIO(windows),
                                                SCENARIO(turns), SCENARIO(files),
                                                SCENARIO(unequal_writes)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
