/* The ways in which a rank starts and ends. */
#include <mpi.h>
#include <sys/wait.h>

#include "plant.h"
#include "tasks.h"

static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void plain(void)
{
    start();
    printf("rank %d\n", rank);
    MPI_Finalize();
}

static void no_finalize(void)
{
    start();
    exit(0);
}

static void fails_afterwards(void)
{
    plain();
    exit(7);
}

static void sudden_exit(void)
{
    start();
    MPI_Finalize();
    _exit(0);
}

static void aborts(void)
{
    start();
    if (rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void finalize(void)
{
    int flag;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    MPI_Finalized(&flag);
    CHECK(flag);
}

static void outside_the_span(void)
{
    int flag, major, minor;
    MPI_Initialized(&flag);
    CHECK(!flag);
    MPI_Get_version(&major, &minor);
    begin("before");
    truth("before", nap(0.1));
    end();
    start();
    double started = now();
    atexit(finalize);
    nap(0.03);
    truth("span", now() - started);
}

static void children(void)
{
    start();
    pid_t child = fork();
    if (child == 0) {
        begin("in child");
        spin(0.02);
        end();
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(system("i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done") == 0); // NOLINT(cert-env33-c)
    FILE *pipe = popen("echo hello", "r");                                  // NOLINT(cert-env33-c)
    char line[16];
    CHECK(fgets(line, sizeof line, pipe) && pclose(pipe) == 0);
    finalize();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(plain),       SCENARIO(no_finalize), SCENARIO(fails_afterwards),
        SCENARIO(sudden_exit), SCENARIO(aborts),      SCENARIO(outside_the_span),
        SCENARIO(children),
    };
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
