/* From an unwound stack to the call path that a user would recognise. */
#ifndef HPCPROF_RUNTIME_STACKS_H
#define HPCPROF_RUNTIME_STACKS_H

#include "src/runtime/base/unwind/unwind.h"
#include "src/runtime/core/sites.h"
#include "src/runtime/sources/sampler/call_tree.h"

void stacks_start(void);

/* The path's node. All of an MPI call, bindings included, is one leaf; our own frames and the C
 * library's start-up are left out. NULL if the sample landed in the profiler itself. */
const struct call_node *stacks_find_node(struct call_tree *tree, const struct unwinder *stack,
                                         const struct thread *thread);

#endif
