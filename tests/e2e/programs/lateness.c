/* Waits on two ranks that no single call's time can show, each at a site of its own. */
#include <mpi.h>

#include "plant.h"

enum { STEPS = 4, MIB = 1 << 20, MESSAGES_MAX = 256 };
static const double DELAY_S = 0.04;

static char out[16 * MIB], in[16 * MIB];
static MPI_Request requests[MESSAGES_MAX];

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow arrays */
static void send_late(int count, int size)
{
    nap(DELAY_S);
    for (int i = 0; i < count; i++)
        MPI_Send(out + (size_t)i * size, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
}

static void post_receives(int count, int size, int source)
{
    for (int i = 0; i < count; i++)
        MPI_Irecv(in + (size_t)i * size, size, MPI_CHAR, source, 0, MPI_COMM_WORLD, &requests[i]);
}

/* Where the receiver can fetch the bytes alone, the sender is in no call while they move. */
static void post_late_and_leave(int size)
{
    nap(2 * DELAY_S);
    MPI_Isend(out, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, requests);
    nap(DELAY_S / 4);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void late_messages(void)
{
    MPI_Status status;
    for (int step = 0; step < STEPS; step++)
        if (rank) {
            send_late(3, MIB);
            send_late(MESSAGES_MAX, 1024);
            nap(DELAY_S);
            for (int i = 0; i < 6; i++)
                MPI_Recv(in, MIB / 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            post_late_and_leave(2 * MIB);
        } else {
            post_receives(3, MIB, 1);
            MPI_Waitall(3, requests, MPI_STATUSES_IGNORE); /* for a few large */
            post_receives(MESSAGES_MAX, 1024, 1);
            MPI_Waitall(MESSAGES_MAX, requests, MPI_STATUSES_IGNORE); /* for many small */
            for (int i = 0; i < 6; i++)
                MPI_Issend(out, MIB / 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Waitall(6, requests, MPI_STATUSES_IGNORE);                  /* for the receiver */
            MPI_Recv(in, 2 * MIB, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &status); /* for one unattended */
        }
}

/* Single bytes with gaps between them move very slowly, with nobody late. */
static void slow_messages(void)
{
    MPI_Datatype scattered;
    MPI_Type_vector(MIB / 2, 1, 3, MPI_CHAR, &scattered);
    MPI_Type_commit(&scattered);
    for (int step = 0; step < 4 * STEPS; step++) {
        MPI_Sendrecv(out, 4 * MIB, MPI_CHAR, !rank, 1, in, 4 * MIB, MPI_CHAR, !rank, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < 3; i++)
            if (rank)
                MPI_Send(out, 1, scattered, 0, 0, MPI_COMM_WORLD);
            else
                MPI_Irecv(in + (size_t)i * 2 * MIB, 1, scattered, 1, 0, MPI_COMM_WORLD,
                          &requests[i]);
        if (!rank)
            MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
}

static MPI_Comm make(int kind)
{
    static const int sizes[] = {2}, periods[] = {0};
    MPI_Comm made, between;
    MPI_Group all;
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    if (kind == 0) {
        MPI_Comm_dup(MPI_COMM_WORLD, &made);
    } else if (kind == 1) {
        MPI_Comm_idup(MPI_COMM_WORLD, &made, requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    } else if (kind == 2) {
        MPI_Comm_split(MPI_COMM_WORLD, rank ? MPI_UNDEFINED : 0, 0, &made);
        MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &made);
    } else if (kind == 3) {
        MPI_Comm_create_group(MPI_COMM_WORLD, all, 5, &made);
    } else if (kind == 4) {
        MPI_Cart_create(MPI_COMM_WORLD, 1, sizes, periods, 0, &made);
    } else {
        MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, !rank, 5, &between);
        made = between;
        if (kind == 6)
            MPI_Intercomm_merge(between, rank, &made);
    }
    return made;
}

/* The ranks first use each pair of like communicators in opposite orders. */
static void communicators(void)
{
    enum { KINDS = 7 };
    MPI_Comm pairs[KINDS][2];
    MPI_Pcontrol(0);
    for (int kind = 0; kind < KINDS; kind++) {
        pairs[kind][0] = make(kind);
        pairs[kind][1] = make(kind);
        MPI_Ibarrier(pairs[kind][rank], &requests[0]);
        MPI_Ibarrier(pairs[kind][!rank], &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Pcontrol(1);
    for (int kind = 0; kind < KINDS; kind++) {
        MPI_Pcontrol(10 + kind);
        for (int step = 0; step < 3; step++) {
            nap(rank * DELAY_S);
            MPI_Barrier(pairs[kind][0]);
        }
        MPI_Pcontrol(-10 - kind);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(late_messages), SCENARIO(slow_messages),
                                                SCENARIO(communicators)};
    memset(out, 1, sizeof out);
    memset(in, 1, sizeof in);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
