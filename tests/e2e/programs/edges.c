/* Work and deaths at the edges of what is measured. With -DAS_LIBRARY, it works as it is unloaded.
 */
#define STEPS_IN_A_ROUND 300000
#include "plant.h"
#include "work.h"

#define WORK_S 0.4

WORKER(at_the_edge)

#ifdef AS_LIBRARY

__attribute__((destructor)) static void unload(void)
{
    at_the_edge(WORK_S);
}

#else

#include <mpi.h>
#include <signal.h>

static void reduce(void *in, void *out, int *count, MPI_Datatype *type)
{
    int size;
    MPI_Type_size(*type, &size);
    at_the_edge(0.01);
}

static void queries_in_a_reduction(void)
{
    MPI_Op operation;
    MPI_Op_create(reduce, 1, &operation);
    for (int i = 0, result; i < 20; i++)
        MPI_Allreduce(&i, &result, 1, MPI_INT, operation, MPI_COMM_WORLD);
}

static void converts_handles(void)
{
    for (volatile int i = 0; i < 10000000; i++)
        CHECK(MPI_Comm_f2c(MPI_Comm_c2f(MPI_COMM_WORLD)) == MPI_COMM_WORLD);
}

static __attribute__((noinline)) long descend(volatile long depth)
{
    return depth < 0 ? 0 : descend(depth + 1) + depth;
}

int main(int argc, char **argv)
{
    const char *scenario = argv[1];
    if (strcmp(scenario, "before_init") == 0)
        at_the_edge(WORK_S);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(scenario, "queries_in_a_reduction") == 0)
        queries_in_a_reduction();
    if (strcmp(scenario, "converts_handles") == 0)
        converts_handles();
    if (strcmp(scenario, "overflows") == 0)
        descend(0);
    if (strcmp(scenario, "leaves_early") == 0 && rank == 1)
        exit(3);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (strcmp(scenario, "after_finalize") == 0)
        at_the_edge(WORK_S);
    if (strcmp(scenario, "dies_after_finalize") == 0)
        raise(SIGKILL);
    return 0;
}

#endif
