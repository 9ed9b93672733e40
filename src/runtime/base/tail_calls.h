/* An optimised function that ends with an MPI call jumps to it, leaving its own caller's return
 * address on the stack. The call instruction before that address gives the function away. */
#ifndef HPCPROF_RUNTIME_TAIL_CALLS_H
#define HPCPROF_RUNTIME_TAIL_CALLS_H

#include "src/runtime/base/modules.h"

/* The place that really called a wrapper: the return address, or the function that it called. */
struct code_address tail_calls_locate_caller(uintptr_t return_address);

#endif
