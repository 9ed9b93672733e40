/* Which process the runtime's memory belongs to. A child of vfork, or of a fork that ran no
 * handlers, sees the same variables and must leave them alone. */
#ifndef HPCPROF_RUNTIME_OWNER_H
#define HPCPROF_RUNTIME_OWNER_H

#include <sys/types.h>

#include "src/common/base.h"

/* The calling process is the profiled one from now on. Returns its id. */
pid_t owner_claim(void);

/* False outside hpcprof too. It costs a system call. */
bool owner_is_caller(void);

#endif
