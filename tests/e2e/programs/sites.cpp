// Call sites that are inlined, mangled and tail-called. Tests find lines by their comments.
#include <mpi.h>

namespace physics
{

struct Mesh {
    int cells = 0;

    __attribute__((noinline)) int count(double unused)
    {
        MPI_Allreduce(MPI_IN_PLACE, &cells, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // method
        return cells;
    }
};

inline __attribute__((always_inline)) void share(int *value)
{
    MPI_Bcast(value, 1, MPI_INT, 0, MPI_COMM_WORLD); // inlined
}

__attribute__((noinline)) void meet(int *counter)
{
    ++*counter;
    MPI_Barrier(MPI_COMM_WORLD); // tail call
}

} // namespace physics

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    physics::Mesh mesh;
    mesh.count(argc);
    physics::share(&mesh.cells);
    physics::share(&argc);
    physics::meet(&argc);
    MPI_Barrier(MPI_COMM_WORLD); // plain
    MPI_Finalize();
    return 0;
}
