/* A thread can leave an MPI call without its returning, for a while or for good:
 *
 *   how                                   seen by
 *   a callback of the user's              pmpi/callbacks.c
 *   an exception, or cancellation         the wrapper's personality routine, below
 *   longjmp, swapcontext and the like     jumps.c
 *   any other switch of stacks            the next MPI call or sample, from the stack
 *
 * Nobody can know then whether the call will go on. So it is closed, and counted as far as it got;
 * if it does go on, that is taken back, and its clock continues where it stopped. */
#ifndef HPCPROF_RUNTIME_INTERRUPTIONS_H
#define HPCPROF_RUNTIME_INTERRUPTIONS_H

#include <unwind.h>

#include "src/runtime/core/sites.h"

struct unwinder;

/* Closes the open call, and returns its frame; 0 if there is none. A signal handler may call it. */
uintptr_t interruption_begin(struct thread *thread);

/* Opens that call again. It does nothing for a frame of 0, or if a fibre has brought the caller
 * to another thread. */
void interruption_end(struct thread *thread, uintptr_t frame);

/* For a wrapper whose real function has returned to a call that is closed. */
RARELY_CALLED void interruption_rejoin(struct site *site);

/* For a call that is made while one is open: whether MPI, or another tool, makes it for itself. */
bool interruption_is_inner_call(struct thread *thread, uintptr_t return_address, uintptr_t frame);

/* Closes the open call if this stack of a sample shows that the thread has left it. */
void interruption_check_sample(struct thread *thread, const struct unwinder *stack);

/* Whether a call that completes requests is closed now, so that MPI may have freed some unseen. */
bool interruptions_hide_requests(void);

/* Has the unwinder tell us when it removes the frame of the function that this stands in. It adds
 * no instruction. A cleanup attribute would need the helpers of the program's own unwinder. */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define INTERRUPTION_WATCH_FRAME() \
    __asm__ volatile(".cfi_personality 0x1b, interruption_personality") /* pc-relative, 4 bytes */
#else
#define INTERRUPTION_WATCH_FRAME() ((void)0)
#endif

_Unwind_Reason_Code interruption_personality(int version, _Unwind_Action actions,
                                             _Unwind_Exception_Class exception_class,
                                             struct _Unwind_Exception *exception,
                                             struct _Unwind_Context *context);

#endif
