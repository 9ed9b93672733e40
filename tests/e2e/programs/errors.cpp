// Failing calls: prints each error's class and each visit to the handler.
#include <cstdio>
#include <mpi.h>

namespace
{

bool throwing = false;

void handler(MPI_Comm *comm, int *code, ...) // NOLINT(cert-dcl50-cpp): MPI's signature
{
    int error_class, size;
    MPI_Error_class(*code, &error_class);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    std::printf("handler %d %d\n", *comm == MPI_COMM_WORLD, error_class);
    if (throwing)
        throw int{error_class};
}

void show(int code)
{
    int error_class;
    MPI_Error_class(code, &error_class);
    std::printf("returned %d\n", error_class);
}

} // namespace

// NOLINTBEGIN(bugprone-exception-escape): wrong on purpose
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Errhandler ours;
    MPI_Comm comm;
    MPI_Comm_create_errhandler(handler, &ours);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, ours);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, ours);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    int out[8] = {0}, in[8];
    MPI_Request requests[2];

    show(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, comm));
    show(MPI_Send(out, 1, MPI_INT, 77, 0, comm));
    show(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    show(MPI_Isend(out, -1, MPI_INT, 0, 0, comm, requests));
    show(MPI_Bcast(out, 1, MPI_INT, 77, comm));
    show(MPI_Waitall(2, nullptr, MPI_STATUSES_IGNORE));
#ifdef OPEN_MPI // MPICH itself crashes on this one
    show(MPI_Type_free(nullptr));
#endif

    MPI_Irecv(in, 8, MPI_INT, 0, 0, comm, &requests[0]);
    MPI_Irecv(in, 1, MPI_INT, 0, 1, comm, &requests[1]);
    MPI_Ssend(out, 8, MPI_INT, 0, 0, comm);
    MPI_Ssend(out, 8, MPI_INT, 0, 1, comm);
    show(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));

    throwing = true;
    try {
        MPI_Bcast(out, 1, MPI_INT, 77, comm);
    } catch (int error_class) {
        std::printf("caught %d\n", error_class);
    }
    MPI_Barrier(comm);
    MPI_Finalize();
    return 0;
}
// NOLINTEND(bugprone-exception-escape)
