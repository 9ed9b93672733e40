/* The program that the user asked to run. */
#ifndef HPCPROF_LAUNCHER_PROGRAM_H
#define HPCPROF_LAUNCHER_PROGRAM_H

#include "src/common/files.h"

/* Finds it as the shell would, and then in the current folder, as mpirun does. Returns 0, or the
 * errno that running it would give. */
int program_find(const char *name, char path[PATH_MAX]);

/* NULL, or why the runtime cannot be preloaded into it. */
const char *program_why_unreachable(const char *path);

/* Whether the name is that of mpirun or another program that starts ranks. */
bool program_is_mpi_launcher(const char *name);

/* Writes the command with `hpcprof [options]` moved behind the launcher's own arguments. */
void program_suggest_order(char **own_arguments, char **launcher, char *text, size_t size);

#endif
