/* A thread has one alternate signal stack, and two parties need it. A sample must not land on the
 * program's stacks, which may be nearly full, and the program's handlers must not run on ours,
 * which may be too small for them.
 *
 * So the kernel knows only ours, and the program's is kept here. When the kernel has put a signal
 * of the program's on our stack, its frame moves to where it would have been, and the handler runs
 * and returns there. Ours is then free again, however the handler is left. */
#ifndef HPCPROF_RUNTIME_SIGNAL_STACK_H
#define HPCPROF_RUNTIME_SIGNAL_STACK_H

#include <ucontext.h>

#include "src/runtime/base/kernel.h"

/* These are for the calling thread. Detaching gives the kernel the program's stack again. */
void signal_stack_attach(void);
void signal_stack_detach(void);
void signal_stack_keep_in_child(void);

/* What the program's sigaltstack does. */
int signal_stack_change(const stack_t *stack, stack_t *old);

/* Whether the caller runs on the program's alternate stack, unknown to the kernel. */
bool signal_stack_is_in_use(void);

/* A signal on its way to a handler of the program's. */
struct delivery {
    void (*handler)(int, siginfo_t *, void *);
    int number;
    siginfo_t *info;
    ucontext_t *context;
    kernel_mask mask;                           /* for the handler to run under */
    void (*mask_will_return)(kernel_mask mask); /* if not NULL, called after a handler that moved */
    bool wants_alternate_stack;
    bool stays; /* the handler expects whichever stack the kernel knows */
    uintptr_t entry_stack, return_address; /* of our own handler's call */
};

/* Whether it is the kernel that has called our handler. */
bool signal_stack_is_entry(const struct delivery *delivery);

/* Runs the handler, with all signals blocked until then. May return from the signal by itself.
 * False if the program's stack has no room for the frame. */
bool signal_stack_deliver(const struct delivery *delivery);

#endif
