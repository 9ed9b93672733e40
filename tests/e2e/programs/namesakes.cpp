/* Functions that share a name, each of which uses its own number of units. */
#include <mpi.h>

#include "namesakes.h"

static volatile int barriers;

APART void solve(int)
{
    USE_UNITS(1);
    barriers += MPI_Barrier(MPI_COMM_WORLD);
}

APART void solve(double)
{
    USE_UNITS(3);
    barriers += MPI_Barrier(MPI_COMM_WORLD);
}

static APART void setup()
{
    USE_UNITS(1);
}

static INLINED void prepare()
{
    USE_UNITS(1);
}

static APART __attribute__((cold)) void rarely()
{
    barriers++;
}

/* GCC makes a clone of this for the constant, and moves the rare branch out of it. */
static APART void alone(int units, int)
{
    USE_UNITS(units);
    if (barriers == 0) {
        rarely();
        USE_UNITS(1);
    }
}

template <class Body> APART void for_all(Body body)
{
    body();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    solve(1);
    solve(1.0);
    setup();
    prepare();
    grid::shared();
    alone(2, argc);
    for_all([] { USE_UNITS(2); }); /* the first lambda */
    for_all([] { USE_UNITS(4); }); /* the second lambda */
    other_half();
    return MPI_Finalize();
}
