/* Receives that fail, or whose end is never seen. Prints all that the program can observe. */
#include <mpi.h>

#include "plant.h"

static int out[8], in[4][8];
static MPI_Comm comm;

/* It sends a message of its own, for which MPI reuses the requests that it has just freed. */
static void on_error(MPI_Comm *failed, int *code, ...)
{
    int class, spare[5];
    MPI_Error_class(*code, &class);
    printf("handler %d\n", class);
    MPI_Sendrecv(out, 5, MPI_INT, 0, 9, spare, 5, MPI_INT, 0, 9, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): wrong on purpose */
enum completer { WAITALL, TESTALL, WAITSOME, TESTSOME, WAITANY, COMPLETERS };

static int complete(enum completer completer, MPI_Request *requests, MPI_Status *statuses)
{
    int done, which[3];
    switch (completer) {
    case WAITALL:
        return MPI_Waitall(3, requests, statuses);
    case TESTALL:
        return MPI_Testall(3, requests, &done, statuses);
    case WAITSOME:
        return MPI_Waitsome(3, requests, &done, which, statuses);
    case TESTSOME:
        return MPI_Testsome(3, requests, &done, which, statuses);
    default:
        MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE);
        return MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE);
    }
}

/* Of three receives, the second is truncated; the others bring 2 and 3 integers. */
static void truncate_one(enum completer completer, int is_persistent, MPI_Status *statuses)
{
    static const int room[] = {8, 1, 8}, sent[] = {2, 8, 3};
    MPI_Request requests[3];
    for (int i = 0; i < 3; i++) {
        (is_persistent ? MPI_Recv_init : MPI_Irecv)(in[i], room[i], MPI_INT, 0, i, comm,
                                                    &requests[i]);
        if (is_persistent)
            MPI_Start(&requests[i]);
        MPI_Ssend(out, sent[i], MPI_INT, 0, i, comm);
    }
    int class;
    MPI_Error_class(complete(completer, requests, statuses), &class);
    printf("%d %d %d: returned %d, null %d %d %d\n", completer, is_persistent,
           statuses == MPI_STATUSES_IGNORE, class, requests[0] == MPI_REQUEST_NULL,
           requests[1] == MPI_REQUEST_NULL, requests[2] == MPI_REQUEST_NULL);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
}

static void truncated(void)
{
    MPI_Status statuses[3];
#if OMPI_MAJOR_VERSION == 4 /* with threads, its MPI_Waitall hangs on a request that has failed */
    int level;
    MPI_Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        return;
#endif
    for (int is_persistent = 0; is_persistent < 2; is_persistent++)
        for (enum completer completer = WAITALL; completer < COMPLETERS; completer++) {
            truncate_one(completer, is_persistent, MPI_STATUSES_IGNORE);
            truncate_one(completer, is_persistent, statuses);
        }
}

static void leaked(void)
{
    MPI_Request request;
    for (int i = 0; i < 1000; i++) {
        MPI_Irecv(in[0], 8, MPI_INT, 0, 0, comm, &request);
        MPI_Ssend(out, 3, MPI_INT, 0, 0, comm);
        if (i % 2)
            MPI_Request_free(&request);
    }
}

static void unmatched(void)
{
    MPI_Request request;
    MPI_Irecv(in[0], 8, MPI_INT, 0, 0, comm, &request); /* freed before its message comes */
    MPI_Request_free(&request);
    MPI_Ssend(out, 3, MPI_INT, 0, 0, comm);
    MPI_Irecv(in[1], 8, MPI_INT, 0, 1, comm, &request); /* completed */
    MPI_Ssend(out, 3, MPI_INT, 0, 1, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(in[2], 8, MPI_INT, 0, 2, comm, &request); /* pending at the end */
    MPI_Recv_init(in[3], 8, MPI_INT, 0, 3, comm, &request);
    MPI_Start(&request);
    fflush(stdout);
    abort();
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(truncated), SCENARIO(leaked),
                                                SCENARIO(unmatched)};
    int level;
    MPI_Errhandler handler;
    CHECK(argc == 3);
    MPI_Init_thread(&argc, &argv,
                    strstr(argv[2], "multiple") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    comm = MPI_COMM_WORLD;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(comm, strstr(argv[2], "handler") ? handler : MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
