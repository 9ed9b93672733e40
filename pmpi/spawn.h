/* A spawned process gets its environment from the launcher and not from the rank, so it would not
 * be profiled. Its command is put behind `env` and the variables that make it a child of this rank.
 */
#ifndef HPCPROF_PMPI_SPAWN_H
#define HPCPROF_PMPI_SPAWN_H

#include "pmpi/library.h"

/* What to pass to MPI. */
struct spawn {
    int count;
    char **commands;
    char ***arguments;
    struct spawn_memory *memory; /* NULL if those two are the program's own */
};

/* The arguments are MPI_Comm_spawn_multiple's; they are read only on the root. */
struct spawn spawn_begin(int count, char **commands, char ***arguments, const MPI_Info *infos,
                         int root, MPI_Comm comm);
void spawn_end(struct spawn *spawn);

#endif
