/* What a handler of ours needs to know about the thread's signal mask. */
#ifndef HPCPROF_RUNTIME_MASKS_H
#define HPCPROF_RUNTIME_MASKS_H

#include <ucontext.h>

#include "src/runtime/base/kernel.h"

/* The mask that was in force when the signal came. In sigsuspend that is not the context's. */
kernel_mask masks_before_signal(const ucontext_t *context);

/* Whether the calling thread blocks more than a program can, as it does on entering our handler. */
bool masks_are_full(void);

#endif
