/* Arranges for the program to load the runtime and for the runtime to find its run. */
#ifndef HPCPROF_LAUNCHER_ENVIRONMENT_H
#define HPCPROF_LAUNCHER_ENVIRONMENT_H

#include "src/common/settings.h"

/* Reserves this rank's place in the result folder and sets the variables. If that fails it says
 * why, once, and leaves the program to run unprofiled. `typed` are the options as given. */
void environment_prepare(struct settings settings, char **typed, char **typed_end);

#endif
