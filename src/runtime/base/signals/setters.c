/* The C library's ways of setting a signal's action. Its own call each other past our sigaction. */
#include "src/runtime/base/kernel.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/signals/actions.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static kernel_mask interrupting; /* as siginterrupt has chosen */

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return actions_change(number, action, old);
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags, bool masks_itself)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    if (masks_itself)
        sigaddset(&action.sa_mask, number);
    return actions_change(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sighandler_t set_lasting(int number, sighandler_t handler)
{
    if (!actions_are_followed(number) || handler == SIG_ERR)
        return NEXT(signal)(number, handler);
    return set_handler(number, handler, interrupting & SIGNAL_BIT(number) ? 0 : SA_RESTART, true);
}

static sighandler_t set_for_once(int number, sighandler_t handler)
{
    if (!actions_are_followed(number) || handler == SIG_ERR)
        return NEXT(__sysv_signal)(number, handler);
    return set_handler(number, handler, (int)SA_RESETHAND | SA_NODEFER, false);
}

#define SETTER(name, set)                                         \
    EXPORTED sighandler_t name(int number, sighandler_t handler); \
    sighandler_t name(int number, sighandler_t handler)           \
    {                                                             \
        return set(number, handler);                              \
    }

/* NOLINTBEGIN(readability-redundant-declaration): the headers declare only some of them */
SETTER(signal, set_lasting)
SETTER(bsd_signal, set_lasting)
SETTER(ssignal, set_lasting)
SETTER(sysv_signal, set_for_once)
SETTER(__sysv_signal, set_for_once) /* signal() in a program compiled as strict ISO C */
/* NOLINTEND(readability-redundant-declaration) */

EXPORTED sighandler_t sigset(int number, sighandler_t handler)
{
    if (!actions_are_followed(number) || handler == SIG_ERR)
        return NEXT(sigset)(number, handler);
    struct sigaction old;
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, number);
    struct sigaction action = {.sa_handler = handler};
    if (actions_change(number, handler == SIG_HOLD ? NULL : &action, &old) != 0)
        return SIG_ERR;
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return sigismember(&before, number) ? SIG_HOLD : old.sa_handler;
}

EXPORTED int sigignore(int number)
{
    return actions_change(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

EXPORTED int siginterrupt(int number, int interrupts)
{
    struct sigaction action;
    if (!actions_are_followed(number) || actions_change(number, NULL, &action) != 0)
        return NEXT(siginterrupt)(number, interrupts);
    interrupting = (interrupting & ~SIGNAL_BIT(number)) | (interrupts ? SIGNAL_BIT(number) : 0);
    action.sa_flags = (action.sa_flags & ~SA_RESTART) | (interrupts ? 0 : SA_RESTART);
    return actions_change(number, &action, NULL);
}
