/* Planted patterns of waiting. Ranks note when they reach each call on the clock that they share,
 * and work out the true wait afterwards, with collection paused. */
#include <mpi.h>

#include "work.h"

enum { STEPS = 150, STEPS_MAX = 50000, LARGE = 1 << 20 };
#define UNIT 0.002

static int size, steps, late;
static double arrived[STEPS_MAX], sent[STEPS_MAX], others[STEPS_MAX];
static char message[LARGE];

/* Ranks that outnumber the cores must leave them to the others. */
static __attribute__((noinline)) void work(double seconds)
{
    if (size > 2)
        nap(seconds);
    else
        spin(seconds);
}

static void tell_wait(const double *ready)
{
    double wait = 0;
    for (int step = 0; step < steps; step++)
        wait += ready[step] > arrived[step] ? ready[step] - arrived[step] : 0;
    truth("wait", wait);
}

static void wait_for_last(MPI_Comm comm)
{
    MPI_Pcontrol(0);
    MPI_Allreduce(arrived, others, steps, MPI_DOUBLE, MPI_MAX, comm);
    tell_wait(others);
}

static void wait_for_rank(const double *times, int source)
{
    MPI_Pcontrol(0);
    memcpy(others, times, sizeof others);
    MPI_Bcast(others, steps, MPI_DOUBLE, source, MPI_COMM_WORLD);
    tell_wait(others);
}

static void step_together(MPI_Comm comm)
{
    double value = 1;
    arrived[steps++] = now();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm);
}

static void straggle(MPI_Comm comm, int is_late)
{
    while (steps < STEPS) {
        work(is_late ? 3 * UNIT : UNIT);
        step_together(comm);
    }
    wait_for_last(comm);
}

static void fixed(void)
{
    straggle(MPI_COMM_WORLD, rank == late);
}

static void balanced(void)
{
    straggle(MPI_COMM_WORLD, 0);
}

static void halves(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    straggle(half, rank == late);
}

static void rotating(void)
{
    while (steps < STEPS) {
        work(steps % size == rank ? 3 * UNIT : UNIT);
        step_together(MPI_COMM_WORLD);
    }
    wait_for_last(MPI_COMM_WORLD);
}

__attribute__((noinline)) static void await_turn(void)
{
    CHECK(MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

WORKER(own_work)

/* The busiest rank also waits, in a function that the other never enters. */
static void in_turn(void)
{
    for (int step = 0; step < 50; step++) {
        if (rank == late) {
            await_turn();
            own_work(0.012);
        } else {
            spin(0.006);
            MPI_Send(NULL, 0, MPI_INT, late, 0, MPI_COMM_WORLD);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void rare_stall(void)
{
    while (steps < STEPS_MAX) {
        spin(rank == late && steps % 15000 == 7777 ? 0.15 : 5e-6);
        step_together(MPI_COMM_WORLD);
    }
    wait_for_last(MPI_COMM_WORLD);
}

/* Each rank is paused for a different third of the steps, and its truth leaves them out. */
static void paused(void)
{
    int from = rank % 3 * STEPS / 3;
    while (steps < STEPS) {
        MPI_Pcontrol(steps < from || steps >= from + STEPS / 3);
        work(rank == late ? 3 * UNIT : UNIT);
        step_together(MPI_COMM_WORLD);
    }
    MPI_Pcontrol(0);
    MPI_Allreduce(arrived, others, steps, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    memset(others + from, 0, STEPS / 3 * sizeof *others);
    tell_wait(others);
}

static void nonblocking(void)
{
    for (; steps < STEPS; steps++) {
        MPI_Request request;
        work(rank == late ? 3 * UNIT : UNIT / 2);
        sent[steps] = now();
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        if (rank != late)
            work(UNIT / 2);
        arrived[steps] = now();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    wait_for_rank(sent, late);
}

static void late_root(void)
{
    for (; steps < STEPS; steps++) {
        work(rank == late ? 3 * UNIT : UNIT);
        arrived[steps] = now();
        MPI_Bcast(message, 8, MPI_CHAR, late, MPI_COMM_WORLD);
    }
    wait_for_rank(arrived, late);
}

static void late_for_root(void)
{
    for (; steps < STEPS; steps++) {
        double value = 1, sum;
        work(rank == late ? 3 * UNIT : UNIT);
        arrived[steps] = now();
        MPI_Reduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    }
    wait_for_rank(arrived, late);
}

/* Between rank 0 and the late one. */
static void exchange(int sender, int bytes, int source, int by_request)
{
    for (; steps < STEPS; steps++) {
        MPI_Request request;
        work(rank == late ? 3 * UNIT : UNIT);
        arrived[steps] = now();
        if (rank == sender) {
            MPI_Send(message, bytes, MPI_CHAR, late - sender, 0, MPI_COMM_WORLD);
        } else if (by_request) {
            MPI_Irecv(message, bytes, MPI_CHAR, source, 0, MPI_COMM_WORLD, &request);
            MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
        } else {
            MPI_Recv(message, bytes, MPI_CHAR, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    wait_for_rank(arrived, late);
}

static void late_sender(void)
{
    exchange(late, 8, late, 0);
}

static void any_source(void)
{
    exchange(late, 8, MPI_ANY_SOURCE, 1);
}

static void late_receiver(void)
{
    exchange(0, LARGE, 0, 0);
}

/* Data flows from the late rank down to rank 0; each waits for its neighbour. */
static void pipeline(void)
{
    int from = rank == late ? MPI_PROC_NULL : rank + 1, to = rank ? rank - 1 : MPI_PROC_NULL;
    for (; steps < STEPS; steps++) {
        arrived[steps] = now();
        MPI_Recv(message, 8, MPI_CHAR, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        work(rank == late ? 3 * UNIT : UNIT / 2);
        sent[steps] = now();
        MPI_Send(message, 8, MPI_CHAR, to, 0, MPI_COMM_WORLD);
    }
    MPI_Pcontrol(0);
    MPI_Sendrecv(sent, steps, MPI_DOUBLE, to, 1, others, steps, MPI_DOUBLE, from, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    tell_wait(others);
}

static void small_messages(void)
{
    for (int i = 0; i < 300000; i++)
        MPI_Sendrecv_replace(message, 8, MPI_CHAR, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(fixed),       SCENARIO(balanced),       SCENARIO(halves),
        SCENARIO(rotating),    SCENARIO(rare_stall),     SCENARIO(paused),
        SCENARIO(nonblocking), SCENARIO(late_root),      SCENARIO(late_for_root),
        SCENARIO(late_sender), SCENARIO(any_source),     SCENARIO(late_receiver),
        SCENARIO(pipeline),    SCENARIO(small_messages), SCENARIO(in_turn)};
    MPI_Init(&argc, &argv);
    MPI_Pcontrol(0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    late = size - 1;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
