/* Lets us see signals while the program keeps its own view of them: it sets and reads their
 * actions as it would alone, and its handlers run as they would. */
#ifndef HPCPROF_RUNTIME_ACTIONS_H
#define HPCPROF_RUNTIME_ACTIONS_H

#include <signal.h>

#include "src/runtime/base/kernel.h"

/* From now on `last_words` runs when a signal is about to end the process by its default action.
 * `sender` is 0 unless a process sent it with kill. */
void actions_start(void (*last_words)(pid_t sender));

/* A signal that the runtime sends itself, and shares with the program. */
struct interception {
    int number;
    /* Sees each such signal first, with all signals blocked, and returns whether it was ours. */
    bool (*take)(siginfo_t *info, ucontext_t *context);
    /* A handler of the program's has returned, and the kernel is about to restore this mask. */
    void (*mask_will_return)(kernel_mask mask);
};

/* For one signal. */
void actions_intercept(struct interception interception);

/* What the program's sigaction does. */
int actions_change(int number, const struct sigaction *action, struct sigaction *old);

/* False outside hpcprof, and for a number that is no signal. */
bool actions_are_followed(int number);

/* A new program inherits only which signals are ignored; after a failed exec this undoes itself. */
void actions_hand_over(bool is_leaving);

#endif
