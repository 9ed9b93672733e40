/* More step names than a thread has regions, around regions that recur. */
#include <ittnotify.h>
#include <mpi.h>

#include "plant.h"

enum { STEPS = 20000, LAST_STEPS = 100 };

static __itt_domain *domain;

static void begin(const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name));
}

static void named(void)
{
    domain = __itt_domain_create("steps");
    for (int step = 0; step < STEPS; step++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", step);
        begin(name);
        begin("halo");
        MPI_Barrier(MPI_COMM_SELF);
        __itt_task_end(domain);
        if (step >= STEPS - LAST_STEPS) {
            snprintf(name, sizeof name, "step %d", STEPS + step);
            begin(name);
            begin("output");
            __itt_task_end(domain);
            __itt_task_end(domain);
        }
        MPI_Bcast(name, 1, MPI_CHAR, 0, MPI_COMM_SELF);
        __itt_task_end(domain);
    }
    begin("after");
    __itt_task_end(domain);
}

static void numbered(void)
{
    for (int step = 0; step < STEPS; step++) {
        MPI_Pcontrol(-100 - step);
    }
    for (int step = 0; step < STEPS; step++) {
        MPI_Pcontrol(100 + step);
        MPI_Pcontrol(5);
        MPI_Barrier(MPI_COMM_SELF);
        MPI_Pcontrol(-5);
        MPI_Pcontrol(-100 - step);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(named), SCENARIO(numbered)};
    MPI_Init(&argc, &argv);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
