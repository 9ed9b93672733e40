#include "src/runtime/base/signals/relay.h"

#include <ucontext.h>

#include "src/runtime/base/checkers.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/kernel.h"
#include "src/runtime/base/sharing.h"

enum { FIRST_REAL_TIME_SIGNAL = 32 }; /* to the kernel; SIGRTMIN is past the C library's own */

/* Real-time signals would change their order, faults cannot wait, and the sampler's is never ours
 * to leave unblocked. */
#define RELAYED                                                                             \
    ((SIGNAL_BIT(FIRST_REAL_TIME_SIGNAL) - 1) &                                             \
     ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
       SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGURG)))

static const struct sigaction *actions;

void relay_start(const struct sigaction *programs)
{
    actions = programs;
}

/* A frame for the alternate stack could overwrite one of ours there. */
bool relay_suits(int number, const struct sigaction *action)
{
    return RELAYED & SIGNAL_BIT(number) && !(action->sa_flags & (SA_ONSTACK | (int)SA_RESETHAND)) &&
           !checkers_are_present();
}

/* No program blocks all the rest, since the C library keeps two of them for itself. */
static bool has_interrupted_us(const ucontext_t *context)
{
    return context && (kernel_mask_of(&context->uc_sigmask) | RELAYED) == ALL_SIGNALS;
}

static void send_again(int number, siginfo_t *info)
{
    kernel_change_mask(SIG_BLOCK, SIGNAL_BIT(number));
    kernel_send_to_self(number, info);
}

/* Another thread may be changing the action just now. */
void relay(int number, siginfo_t *info, void *context)
{
    void (*handler)(int, siginfo_t *, void *) = PEEK(actions[number].sa_sigaction);
    if (has_interrupted_us(context)) {
        ((ucontext_t *)context)->uc_sigmask.__val[0] |= SIGNAL_BIT(number);
        if (!descriptors_hold_signal(info))
            send_again(number, info);
    } else if ((uintptr_t)handler == (uintptr_t)SIG_DFL) {
        send_again(number, info);
    } else if ((uintptr_t)handler != (uintptr_t)SIG_IGN) {
        handler(number, info, context);
    }
}
