/* Planted delays and pauses between MPI calls. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>

#include "plant.h"
#include "tasks.h"

#define WORLD MPI_COMM_WORLD

static double timed_barrier(void)
{
    double start = now();
    MPI_Barrier(WORLD);
    return now() - start;
}

static void imbalance(void)
{
    double work = 0, wait = 0;
    for (int step = 0; step < 10; step++) {
        begin("step");
        begin("work");
        work += nap(0.01 * (1 + 3 * (rank == 1)));
        end();
        wait += timed_barrier();
        end();
    }
    if (rank == 0) {
        begin("output");
        truth("output", nap(0.02));
        end();
    }
    truth("work", work);
    truth("wait", wait);
}

static void poll_until_message(double work_between)
{
    int value = 0, done = 0;
    MPI_Request request;
    MPI_Barrier(WORLD);
    if (rank == 0) {
        spin(0.4);
        int size;
        MPI_Comm_size(WORLD, &size);
        for (int to = 1; to < size; to++)
            MPI_Send(&value, 1, MPI_INT, to, 0, WORLD);
        return;
    }
    long polls = 0;
    double work = 0;
    begin("wait");
    MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, &request);
    for (; !done; polls++) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (work_between > 0)
            work += spin(work_between);
    }
    end();
    truth("polls", (double)polls);
    truth("work", work);
}

static void polling(void)
{
    poll_until_message(0);
}

static void polling_with_work(void)
{
    poll_until_message(5e-6);
}

static void pause_inside_region(void)
{
    begin("spanning");
    truth("collected", nap(0.05));
    MPI_Barrier(WORLD);
    MPI_Pcontrol(0);
    MPI_Pcontrol(0);
    begin("unseen");
    truth("paused", nap(0.15));
    MPI_Barrier(WORLD);
    end();
    begin("resumed inside");
    MPI_Pcontrol(1);
    truth("collected", nap(0.05));
    end();
    MPI_Barrier(WORLD);
    end();
}

static void *pause_for_a_while(void *unused)
{
    nap(0.05);
    MPI_Pcontrol(0);
    truth("paused", nap(0.15));
    MPI_Pcontrol(1);
    return NULL;
}

/* Rank 0 waits in one call for the whole of another thread's pause. */
static void pause_from_thread(void)
{
    pthread_t thread;
    MPI_Barrier(WORLD);
    if (rank == 0)
        pthread_create(&thread, NULL, pause_for_a_while, NULL);
    else
        nap(0.5);
    int value = 0;
    double start = now();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    truth("call", now() - start);
    if (rank == 0)
        pthread_join(thread, NULL);
}

static void numbered_regions(void)
{
    MPI_Pcontrol(5, 1, 2.0, (char *)1);
    truth("outer", nap(0.02));
    MPI_Pcontrol(700);
    truth("inner", nap(0.03));
    MPI_Barrier(WORLD);
    MPI_Pcontrol(-700);
    MPI_Pcontrol(-5);
    MPI_Pcontrol(-9);
    MPI_Pcontrol(3);
}

static void nested_regions(void)
{
    nap(0.03);
    MPI_Barrier(WORLD);
    begin("solve");
    truth("solve", nap(0.04));
    MPI_Barrier(WORLD);
    begin("i/o");
    truth("io", nap(0.05));
    MPI_Barrier(WORLD);
    begin("deep");
    MPI_Barrier(WORLD);
    end();
    end();
    end();
}

static void checkpoint_then_die(void)
{
    MPI_Barrier(WORLD);
    begin("open");
    truth("open", nap(0.05));
    MPI_Pcontrol(2);
    MPI_Barrier(WORLD);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(imbalance),         SCENARIO(polling),
        SCENARIO(polling_with_work), SCENARIO(pause_inside_region),
        SCENARIO(pause_from_thread), SCENARIO(numbered_regions),
        SCENARIO(nested_regions),    SCENARIO(checkpoint_then_die),
    };
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    double start = now();
    MPI_Comm_rank(WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    truth("span", now() - start);
    MPI_Finalize();
    return 0;
}
