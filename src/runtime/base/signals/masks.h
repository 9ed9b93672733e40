/* Follows the program's signal masks, so that a sample is never left pending behind one. */
#ifndef HPCPROF_RUNTIME_MASKS_H
#define HPCPROF_RUNTIME_MASKS_H

#include <ucontext.h>

#include "src/runtime/base/kernel.h"

/* Finds the C library's functions now, since a handler must not call the loader. */
void masks_start(void);

/* The mask that was in force when the signal came. In sigsuspend that is not the context's. */
kernel_mask masks_before_signal(const ucontext_t *context);

/* Whether the calling thread blocks more than a program can, as it does on entering our handler. */
bool masks_are_full(void);

/* Tells the sampler of a mask that the kernel is about to restore. */
void masks_follow(kernel_mask mask);

#endif
