/* A little of everything that a trace holds, in a region that the first argument names. */
#include <mpi.h>
#include <pthread.h>

#include "plant.h"
#include "tasks.h"

static void *help(void *unused)
{
    __itt_thread_set_name("helper");
    begin("task");
    begin("sub-task");
    spin(0.02);
    end();
    end();
    return NULL;
}

static void exchange(int size, MPI_Comm half)
{
    double out[16] = {0}, in[16];
    int found;
    MPI_Request requests[2];
    MPI_Irecv(in, 16, MPI_DOUBLE, (rank + size - 1) % size, 5, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 16, MPI_DOUBLE, (rank + 1) % size, 5, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Iprobe(MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(out, 4, MPI_DOUBLE, 0, half);
}

int main(int argc, char **argv)
{
    int size, provided;
    MPI_Comm half;
    pthread_t helper;
    __itt_domain *domain = DOMAIN;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    pthread_create(&helper, NULL, help, NULL);
    pthread_join(helper, NULL);
    for (int step = 0; step < 20; step++) {
        __itt_frame_begin_v3(domain, NULL);
        begin(argv[1]);
        spin(0.002 * (rank + 1));
        end();
        begin("exchange");
        exchange(size, half);
        end();
        __itt_frame_end_v3(domain, NULL);
    }
    __itt_marker(domain, __itt_null, NAME("halfway"), __itt_scope_track);
    MPI_Pcontrol(0);
    truth("paused", nap(0.05));
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
