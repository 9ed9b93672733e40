/* The program that the user asked to run. */
#ifndef HPCPROF_LAUNCHER_PROGRAM_H
#define HPCPROF_LAUNCHER_PROGRAM_H

#include "src/common/files.h"

/* NULL, or why the runtime cannot be preloaded into it. */
const char *program_why_unreachable(const char *path);

/* Whether the name is that of mpirun or another program that starts ranks. */
bool program_is_mpi_launcher(const char *name);

/* Writes the command with `hpcprof [options]` moved behind the launcher's own arguments. */
void program_suggest_order(char **own_arguments, char **launcher, char *text, size_t size);

#endif
