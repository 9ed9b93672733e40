/* The cost of MPI calls on one rank. Prints a line of "name nanoseconds" for each mix. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#include "batch.h"

enum { MANY = 64, THREADS = 4 };

static __thread MPI_Comm comm;
static __thread double in[MANY], out[MANY];

static void allreduce(void)
{
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, comm);
}

static void exchange(void)
{
    MPI_Request requests[2];
    MPI_Irecv(in, 1, MPI_DOUBLE, 0, 0, comm, &requests[0]);
    MPI_Isend(out, 1, MPI_DOUBLE, 0, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void probe(void)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &found, MPI_STATUS_IGNORE);
}

static void exchange_many(void)
{
    MPI_Request requests[MANY];
    for (int i = 0; i < MANY / 2; i++)
        MPI_Irecv(&in[i], 1, MPI_DOUBLE, 0, 0, comm, &requests[i]);
    for (int i = MANY / 2; i < MANY; i++)
        MPI_Isend(&out[i], 1, MPI_DOUBLE, 0, 0, comm, &requests[i]);
    MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
}

#define TEN(code) code code code code code code code code code code

/* NOLINTNEXTLINE(readability-function-size): its size is the point */
static void thousand_sites(void)
{
    TEN(TEN(TEN(MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, comm);)))
}

struct worker {
    pthread_t thread;
    MPI_Comm comm;
    double ns;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    comm = worker->comm;
    worker->ns = (fastest(allreduce, 4000, 1) + fastest(exchange, 1000, 3)) / 2;
    return NULL;
}

static void report_threads(void)
{
    struct worker workers[THREADS];
    double sum = 0;
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        sum += workers[i].ns;
    }
    printf("four-threads %.3f\n", sum / THREADS);
}

int main(int argc, char **argv)
{
    int threaded = argc > 1 && strcmp(argv[1], "threads") == 0, level;
    MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    comm = MPI_COMM_WORLD;
    if (threaded) {
        report_threads();
    } else if (argc > 1) { /* batches so long that a tracer must write during each */
        REPORT("allreduce", allreduce, 60000, 1);
        REPORT("exchange", exchange, 20000, 3);
        REPORT("iprobe", probe, 60000, 1);
    } else {
        REPORT("allreduce", allreduce, 3000, 1);
        REPORT("exchange", exchange, 1000, 3);
        REPORT("iprobe", probe, 3000, 1);
        REPORT("waitall-64", exchange_many, 40, MANY);
        REPORT("1000-sites", thousand_sites, 3, 1000);
        MPI_Pcontrol(0);
        REPORT("paused-call", allreduce, 3000, 1);
        MPI_Pcontrol(1);
    }
    MPI_Finalize();
    return 0;
}
