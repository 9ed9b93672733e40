/* Reaches MPI through its library's own handle, as Julia does, so that no wrapper sees the calls.
 */
#include <dlfcn.h>
#include <mpi.h>

#include "plant.h"

int main(int argc, char **argv)
{
    Dl_info own;
    CHECK(dladdr((void *)MPI_T_finalize, &own));
    void *library = dlopen(own.dli_fname, RTLD_NOW);
    int (*init)(int *, char ***) = dlsym(library, "MPI_Init");
    int (*barrier)(MPI_Comm) = dlsym(library, "MPI_Barrier");
    int (*finalize)(void) = dlsym(library, "MPI_Finalize");
    int is_partly_seen = argc > 1;
    (is_partly_seen ? MPI_Init : init)(NULL, NULL);
    for (int i = 0; i < 3000000; i++)
        barrier(MPI_COMM_SELF);
    return (is_partly_seen ? MPI_Finalize : finalize)();
}
