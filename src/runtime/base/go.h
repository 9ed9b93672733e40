/* Go's runtime talks to the kernel past the C library: it adopts whichever signal stack it finds,
 * and exits with no handler or destructor. */
#ifndef HPCPROF_RUNTIME_GO_H
#define HPCPROF_RUNTIME_GO_H

#include "src/common/base.h"

/* Whether the code is in a module that Go has built. Safe in a signal handler. */
bool go_owns(uintptr_t address);

/* If the executable is Go's, has it call `ends` in place of its last system call. On x86-64 only.
 */
void go_catch_exit(void (*ends)(int status));

#endif
