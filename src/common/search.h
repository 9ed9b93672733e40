/* Where a command's program is. */
#ifndef HPCPROF_COMMON_SEARCH_H
#define HPCPROF_COMMON_SEARCH_H

#include "src/common/files.h"

/* Finds it as the shell would, and then in the current folder, as mpirun does. Returns 0, or the
 * errno that running it would give. */
int search_program(const char *name, char path[PATH_MAX]);

#endif
