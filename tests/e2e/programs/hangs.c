/* Ranks that hang in point-to-point calls until an alarm kills them: hangs HOW SCENARIO..., with a
 * scenario for each rank. HOW may hold "multiple", and "split" for a communicator in reverse. */
#include <mpi.h>

#include "plant.h"

enum { TAG = 7, LARGE = 1 << 20 };

static MPI_Comm comm;
static int size, next, previous; /* in `comm`: the world ranks just above and below */
static char buffer[LARGE], other[LARGE];

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): these never end */
static void receive(void)
{
    MPI_Recv(buffer, 1, MPI_INT, next, TAG, comm, MPI_STATUS_IGNORE);
}

static void any(void)
{
    MPI_Recv(buffer, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
}

static void synchronous(void)
{
    MPI_Ssend(buffer, 1, MPI_INT, next, TAG, comm);
}

static void exchange(void)
{
    MPI_Sendrecv(buffer, 1, MPI_INT, previous, 1, other, 1, MPI_INT, next, TAG, comm,
                 MPI_STATUS_IGNORE);
}

static void probe(void)
{
    MPI_Message message;
    MPI_Mprobe(next, TAG, comm, &message, MPI_STATUS_IGNORE);
}

static void poll_probe(void)
{
    for (int found = 0; !found && MPI_Wtime() >= 0;)
        MPI_Iprobe(next, TAG, comm, &found, MPI_STATUS_IGNORE);
}

static void poll(void)
{
    MPI_Request request;
    MPI_Irecv(buffer, 1, MPI_INT, next, TAG, comm, &request);
    for (int found = 0; !found && MPI_Wtime() >= 0;)
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request request;
    MPI_Ssend_init(buffer, 1, MPI_INT, next, TAG, comm, &request);
    MPI_Pcontrol(0);
    MPI_Start(&request);
    MPI_Pcontrol(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The first receive is satisfied, and the second never. */
static void second_of_two(void)
{
    MPI_Request requests[3];
    MPI_Isend(buffer, 1, MPI_INT, next, 1, comm, &requests[0]);
    MPI_Irecv(other, 1, MPI_INT, previous, 1, comm, &requests[1]);
    MPI_Irecv(other + 8, 1, MPI_INT, next, TAG, comm, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void barrier(void)
{
    MPI_Sendrecv(buffer, 1, MPI_INT, next, 1, other, 1, MPI_INT, previous, 1, comm,
                 MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Barrier(comm);
    pause();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(receive),    SCENARIO(any),           SCENARIO(synchronous), SCENARIO(exchange),
        SCENARIO(probe),      SCENARIO(poll_probe),    SCENARIO(poll),        SCENARIO(barrier),
        SCENARIO(persistent), SCENARIO(second_of_two),
    };
    CHECK(argc > 2);
    int level, is_split = strstr(argv[1], "split") != NULL;
    MPI_Init_thread(&argc, &argv,
                    strstr(argv[1], "multiple") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    comm = MPI_COMM_WORLD;
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    if (is_split) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
        next = size - 1 - next;
        previous = size - 1 - previous;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    ualarm(500000, 0);
    RUN_SCENARIO(scenarios, argv[2 + rank % (argc - 2)]);
    return 1;
}
