/* From a thread's stack to the call path that a user would recognise. */
#ifndef HPCPROF_RUNTIME_STACKS_H
#define HPCPROF_RUNTIME_STACKS_H

#include "src/runtime/sources/sampler/sampler.h"

void stacks_start(void);

/* Takes `sampler->walk` on first use. False if memory ran out. */
bool stacks_have_memory(struct sampler *sampler);

/* Unwinds the calling thread's stack, and returns its node. All of an MPI call, bindings included,
 * is one leaf; our own frames and the C library's start-up are left out. NULL if the context is in
 * the profiler itself, or if memory ran out. */
const struct call_node *stacks_find_path(struct thread *thread, const ucontext_t *context);

#endif
