/* Transfers of known sizes, on 4 ranks. Where the standard ignores an argument, it is garbage. */
#include <mpi.h>
#include <pthread.h>

#include "plant.h"
#include "tasks.h"

#define WORLD MPI_COMM_WORLD
#define IGNORED MPI_STATUS_IGNORE
#define NO_TYPE MPI_DATATYPE_NULL
#define NO_ARRAY ((void *)8)

enum { RANKS = 4, ROOM = 1000 };

static int out[ROOM], in[8][ROOM], next, previous;
static const int rising[RANKS] = {1, 2, 3, 4}, places[RANKS] = {0, 40, 80, 120};

static void send_next(int count)
{
    MPI_Bsend(out, count, MPI_INT, next, 0, WORLD);
}

static void point_to_point(void)
{
    MPI_Request request;
    MPI_Message message;
    int found = 0;
    send_next(10);
    MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORED);
    MPI_Irecv(in, ROOM, MPI_INT, previous, 0, WORLD, &request);
    MPI_Ssend(out, 3, MPI_INT, next, 0, WORLD);
    MPI_Wait(&request, IGNORED);
    MPI_Sendrecv(out, 5, MPI_INT, next, 0, in, ROOM, MPI_INT, previous, 0, WORLD, IGNORED);
    MPI_Sendrecv_replace(in, 6, MPI_INT, next, 0, previous, 0, WORLD, IGNORED);
    send_next(7);
    MPI_Mprobe(previous, 0, WORLD, &message, IGNORED);
    MPI_Mrecv(in, ROOM, MPI_INT, &message, IGNORED);
    send_next(8);
    while (!found)
        MPI_Improbe(previous, 0, WORLD, &found, &message, IGNORED);
    MPI_Imrecv(in, ROOM, MPI_INT, &message, &request);
    MPI_Wait(&request, IGNORED);

    MPI_Send(out, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORED);
    MPI_Irecv(in, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    MPI_Wait(&request, IGNORED);
    MPI_Irecv(in, 100, MPI_INT, previous, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORED);
}

static int complete_some(int way, MPI_Request requests[3])
{
    int flag = 0, which[3], count = 0;
    MPI_Status statuses[3];
    switch (way) {
    case 0:
        return MPI_Waitall(3, requests, MPI_STATUSES_IGNORE), 2;
    case 1:
        return MPI_Waitany(3, requests, which, IGNORED), 1;
    case 2:
        return MPI_Waitsome(3, requests, &count, which, MPI_STATUSES_IGNORE), count;
    case 3:
        return MPI_Testall(3, requests, &flag, statuses), 2 * flag;
    case 4:
        return MPI_Testany(3, requests, which, &flag, IGNORED), flag;
    case 5:
        return MPI_Testsome(3, requests, &count, which, statuses), count;
    case 6:
        return MPI_Test(&requests[requests[0] == MPI_REQUEST_NULL ? 2 : 0], &flag, IGNORED), flag;
    default:
        which[0] = requests[0] == MPI_REQUEST_NULL ? 2 : 0;
        MPI_Request_get_status(requests[which[0]], &flag, IGNORED);
        return flag && MPI_Request_free(&requests[which[0]]) == MPI_SUCCESS;
    }
}

static void completions(void)
{
    for (int way = 0; way < 8; way++) {
        MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        MPI_Irecv(in[0], ROOM, MPI_INT, previous, 0, WORLD, &requests[0]);
        MPI_Irecv(in[1], ROOM, MPI_INT, previous, 0, WORLD, &requests[2]);
        send_next(1);
        send_next(30);
        for (int done = 0; done < 2;)
            done += complete_some(way, requests);
    }
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Pcontrol(0);
    MPI_Recv_init(in, ROOM, MPI_INT, previous, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 11, MPI_INT, next, 0, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pcontrol(1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Start(&requests[0]);
    MPI_Start(&requests[1]);
    MPI_Pcontrol(0);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Pcontrol(1);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* Each round frees its handles, in a pause, and gets them back with another meaning. */
static void reused_handles(void)
{
    for (int round = 1; round <= 3; round++) {
        MPI_Datatype type;
        MPI_Comm turned;
        MPI_Pcontrol(0);
        MPI_Type_vector(round, 1, 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Comm_split(WORLD, 0, round == 2 ? -rank : rank, &turned);
        MPI_Pcontrol(1);
        int me = round == 2 ? RANKS - 1 - rank : rank;
        MPI_Sendrecv(out, 1, type, (me + 1) % RANKS, 0, in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0,
                     turned, IGNORED);
        MPI_Pcontrol(0);
        MPI_Type_free(&type);
        MPI_Comm_free(&turned);
    }
    MPI_Pcontrol(1);
}

static void collectives(void)
{
    const int own[RANKS] = {rank + 1, rank + 1, rank + 1, rank + 1}, ones[RANKS] = {1, 1, 1, 1};
    const MPI_Datatype types[RANKS] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype mine[RANKS] = {types[rank], types[rank], types[rank], types[rank]};
    MPI_Request request;
    MPI_Bcast(out, 2, MPI_INT, 1, WORLD);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? in : NULL, 3, MPI_INT, MPI_SUM, 1,
               WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 4, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 6, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(out, in, rising, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, 77, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, 77, NO_TYPE, in, rising, places, MPI_INT, 1, WORLD);
        MPI_Scatter(out, 3, MPI_INT, MPI_IN_PLACE, 77, NO_TYPE, 1, WORLD);
        MPI_Scatterv(out, rising, places, MPI_INT, in, 2, MPI_INT, 1, WORLD);
    } else {
        MPI_Gather(out, 2, MPI_INT, NULL, 77, NO_TYPE, 1, WORLD);
        MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NO_ARRAY, NO_ARRAY, NO_TYPE, 1, WORLD);
        MPI_Scatter(NULL, 77, NO_TYPE, in, 3, MPI_INT, 1, WORLD);
        MPI_Scatterv(NULL, NO_ARRAY, NO_ARRAY, NO_TYPE, in, rank + 1, MPI_INT, 1, WORLD);
    }
    MPI_Allgather(MPI_IN_PLACE, 77, NO_TYPE, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 77, NO_TYPE, in, rising, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 77, NO_TYPE, in, 3, MPI_INT, WORLD);
    MPI_Alltoallv(out, rising, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, ones, places, types, in, ones, places, mine, WORLD);
    MPI_Iallgatherv(out, rank + 1, MPI_INT, in, rising, places, MPI_INT, WORLD, &request);
    MPI_Wait(&request, IGNORED);
    MPI_Ibcast(out, 9, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, IGNORED);
}

static void neighbours(void)
{
    MPI_Comm line, star;
    MPI_Request request;
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, line);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, line);
    MPI_Ineighbor_alltoallv(out, (int[]){1, 5}, places, MPI_INT, in, (int[]){5, 1}, places, MPI_INT,
                            line, &request);
    MPI_Wait(&request, IGNORED);
    MPI_Dist_graph_create_adjacent(WORLD, rank ? 1 : 0, (int[]){0}, rising, rank ? 0 : 3, rising,
                                   rising, MPI_INFO_NULL, 0, &star);
    MPI_Neighbor_allgatherv(out, 7, MPI_INT, in, (int[]){7}, places, MPI_INT, star);
}

/* Rank 0 faces ranks 1 to 3. */
static void intercommunicator(void)
{
    MPI_Comm side, across;
    MPI_Comm_split(WORLD, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank ? 0 : 1, 5, &across);
    MPI_Bcast(out, 2, MPI_INT, rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, across);
    MPI_Gather(out, 3, MPI_INT, in, 3, MPI_INT, rank ? 0 : MPI_ROOT, across);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, across);
    if (rank == 0)
        MPI_Send(out, 5, MPI_INT, 2, 0, across);
    if (rank == 3)
        MPI_Recv(in, ROOM, MPI_INT, 0, 0, across, IGNORED);
}

static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    int *memory, target = (RANKS - rank) % RANKS; /* world rank `previous` */
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(sizeof out, sizeof(int), MPI_INFO_NULL, reversed, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 10, MPI_INT, target, 0, 10, MPI_INT, window);
    MPI_Put(out, 10, MPI_INT, MPI_PROC_NULL, 0, 10, MPI_INT, window);
    MPI_Get(in[0], 20, MPI_INT, target, 100, 20, MPI_INT, window);
    MPI_Accumulate(out, 3, MPI_INT, target, 200, 3, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(NULL, 0, MPI_INT, in[1], 4, MPI_INT, target, 300, 4, MPI_INT, MPI_NO_OP,
                       window);
    MPI_Fetch_and_op(out, in[2], MPI_INT, target, 400, MPI_SUM, window);
    MPI_Compare_and_swap(out, out + 1, in[3], MPI_INT, target, 500, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void files(void)
{
    MPI_File file;
    MPI_Request request;
    CHECK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    MPI_File_write_at_all(file, 400L * rank, out, 100, MPI_INT, IGNORED);
    MPI_File_iwrite_at(file, 400L * rank, out, 10, MPI_INT, &request);
    MPI_Wait(&request, IGNORED);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 1560, in, 100, MPI_INT, IGNORED); /* 40 bytes before the end */
    MPI_File_iread_at(file, 0, in, 25, MPI_INT, &request);
    MPI_Wait(&request, IGNORED);
    MPI_File_close(&file);
}

enum { THREADS = 4, MESSAGES = 2000 };

static MPI_Request posted[THREADS];
static pthread_barrier_t turn;

/* Each thread completes the receive that its neighbour posted. */
static void *exchange_across_threads(void *argument)
{
    int me = (int)((MPI_Request *)argument - posted);
    begin("thread");
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Irecv(in[me], 100, MPI_INT, rank, me, WORLD, &posted[me]);
        MPI_Send(out, 1 + i % 100, MPI_INT, rank, me, WORLD);
        pthread_barrier_wait(&turn);
        MPI_Request theirs = posted[(me + 1) % THREADS], own;
        pthread_barrier_wait(&turn);
        MPI_Wait(&theirs, IGNORED);
        MPI_Irecv(in[THREADS + me], 100, MPI_INT, rank, THREADS + me, WORLD, &own);
        MPI_Send(out, 2, MPI_INT, rank, THREADS + me, WORLD);
        MPI_Wait(&own, IGNORED);
    }
    end();
    return NULL;
}

static void threads(void)
{
    pthread_t workers[THREADS];
    pthread_barrier_init(&turn, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, exchange_across_threads, &posted[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

static void mpi_4(void)
{
#if MPI_VERSION >= 4
    MPI_Request requests[2];
    MPI_Sendrecv_c(out, 5, MPI_INT, next, 0, in, ROOM, MPI_INT, previous, 0, WORLD, IGNORED);
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2, 3, 4},
                     (MPI_Aint[]){0, 9, 19, 29}, MPI_INT, WORLD);
    MPI_Isendrecv(out, 6, MPI_INT, next, 0, in, 6, MPI_INT, previous, 0, WORLD, requests);
    MPI_Wait(requests, IGNORED);
    MPI_Allreduce_init(out, in, 7, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, requests);
    MPI_Start(requests);
    MPI_Wait(requests, IGNORED);
    MPI_Request_free(requests);
    MPI_Psend_init(out, 4, 10, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 4, 10, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 3, requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
#else
    puts("not MPI 4");
#endif
}

static void sessions(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Sendrecv_replace(out, 5, MPI_INT, (rank + 1) % RANKS, 0, MPI_ANY_SOURCE, 0, comm, IGNORED);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#else
    puts("not MPI 4");
#endif
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(point_to_point),    SCENARIO(completions), SCENARIO(persistent),
        SCENARIO(reused_handles),    SCENARIO(collectives), SCENARIO(neighbours),
        SCENARIO(intercommunicator), SCENARIO(one_sided),   SCENARIO(files),
        SCENARIO(threads),           SCENARIO(mpi_4),
    };
    static char send_buffer[100000];
    int level;
    if (strcmp(argv[1], "sessions") == 0) {
        sessions();
        return 0;
    }
    MPI_Init_thread(&argc, &argv, argv[2] ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Buffer_attach(send_buffer, sizeof send_buffer);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
