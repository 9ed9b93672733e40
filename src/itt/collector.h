/* The runtime's side of ITT. */
#ifndef HPCPROF_ITT_COLLECTOR_H
#define HPCPROF_ITT_COLLECTOR_H

#include "src/itt/include/ittnotify.h"

/* Our function for the ITT call of this name, without its `__itt_`. NULL for a call that we do not
 * record, and for all calls in a process that is not being profiled. */
void *hpcprof_itt_find(const char *name);

#endif
