/* Commands come as lines appended to a file in the run's folder. A rank answers with a checkpoint
 * that says how much of the file it has obeyed. */
#ifndef HPCPROF_RUNTIME_COMMANDS_H
#define HPCPROF_RUNTIME_COMMANDS_H

#include "src/common/base.h"

/* Returns whether there was anything new. */
bool commands_obey(void);

/* In bytes of the file. */
uint64_t commands_obeyed(void);

#endif
