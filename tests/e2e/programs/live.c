/* MPI jobs to control, to kill and to find hanging. */
#include <VTuneApi.h>
#include <mpi.h>
#include <signal.h>
#include <sys/mman.h>

#include "plant.h"
#include "tasks.h"

static char **arguments;

static int all_agree(int own)
{
    int any;
    MPI_Allreduce(&own, &any, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return any;
}

static void announce(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    printf("ready %d %d\n", rank, getpid());
    fflush(stdout);
}

/* Balanced steps, until a file named "finish" appears. */
static void steady(void)
{
    announce();
    double start = now();
    do {
        begin("step");
        spin(0.002);
        end();
    } while (!all_agree(access("finish", F_OK) == 0 || now() > start + 900));
}

static void say_and_leave(int number)
{
    _exit(write(STDOUT_FILENO, "handled\n", 8) == 8 ? 7 : 1);
}

static void handled(void)
{
    signal(SIGTERM, say_and_leave);
    steady();
}

static void crash(void)
{
    for (int i = 0; i < 100; i++)
        all_agree(0);
    if (strcmp(arguments[2], "abort") == 0)
        abort();
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void deadlock(void)
{
    int value;
    announce();
    begin("exchange");
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* hangs receiving */
    else
        MPI_Barrier(MPI_COMM_WORLD); /* hangs in the barrier */
    end();
}

static void phase(const char *name, double seconds)
{
    int calls = 0;
    begin(name);
    for (double end_at = now() + seconds; now() < end_at; calls++) {
        spin(0.001);
        MPI_Barrier(MPI_COMM_SELF);
    }
    end();
    truth(name, calls);
}

static void phases(void)
{
    begin("whole");
    phase("early", 1.5);
    phase("late", 1.5);
    end();
}

static void vtune(void)
{
    VTPause();
    phase("early", 0.05);
    VTResume();
    phase("late", 0.05);
}

static void chatter(void)
{
    long calls = strtol(arguments[2], NULL, 10);
    for (long i = 0; i < calls; i++)
        all_agree(0);
}

static void many_regions(void)
{
    unsigned long noise = 1;
    for (int i = 0; i < 4000; i++) {
        char name[64];
        snprintf(name, sizeof name, "%lx", noise = noise * 6364136223846793005UL + 1);
        begin(name);
        MPI_Barrier(MPI_COMM_SELF);
        end();
    }
    phase("heavy", 0.3);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(steady), SCENARIO(handled), SCENARIO(crash),   SCENARIO(deadlock),
        SCENARIO(phases), SCENARIO(vtune),   SCENARIO(chatter), SCENARIO(many_regions)};
    arguments = argv;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
