#include "reports/team/transport.h"

#include <mpi.h>

#include "src/common/base.h"

static void start(int *member, int *size)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, member);
    MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void broadcast(void *bytes, int size, int from)
{
    MPI_Bcast(bytes, size, MPI_BYTE, from, MPI_COMM_WORLD);
}

static void send_bytes(void *bytes, int size, int to)
{
    MPI_Send(bytes, size, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

static void receive_bytes(void *bytes, int size, int from)
{
    MPI_Status status;
    MPI_Recv(bytes, size, MPI_BYTE, from, 0, MPI_COMM_WORLD, &status);
}

static void finish(void)
{
    MPI_Finalize();
}

EXPORTED const struct transport hpcreport_transport = {.start = start,
                                                       .broadcast = broadcast,
                                                       .send = send_bytes,
                                                       .receive = receive_bytes,
                                                       .finish = finish};
