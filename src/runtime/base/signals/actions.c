#include "src/runtime/base/signals/actions.h"

#include <errno.h>
#include <unistd.h>

#include "src/runtime/base/aside.h"
#include "src/runtime/base/go.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/signals/masks.h"
#include "src/runtime/base/signals/relay.h"
#include "src/runtime/base/signals/restart.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/process.h"

/* The C library adds this flag to every action, and the program sees it when it asks. */
enum { FLAG_OF_RESTORER = 0x04000000 };

static int intercepted;
static bool (*interceptor)(siginfo_t *, ucontext_t *);
static void (*on_fatal)(pid_t);
static kernel_mask watched, handled_by_go;

/* What the program has set, for each signal whose handler in the kernel is ours. */
static struct sigaction programs[NSIG];

static int next_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return NEXT(sigaction)(number, action, old);
}

/* ThreadSanitizer's sigaction puts handlers off until the program next calls the C library. That
 * suits the program's handlers, but ours must run at once, unless we are its subject ourselves. */
#ifdef __SANITIZE_THREAD__
#define direct_sigaction next_sigaction
#else
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);
#define direct_sigaction __sigaction
#endif

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool actions_are_followed(int number)
{
    return watched && number > 0 && number < NSIG;
}

static bool is_watched(int number)
{
    return watched & SIGNAL_BIT(number);
}

/* A fault happens again when its instruction is retried, with the same state for the core dump. */
static void die_by_default(int number, const siginfo_t *info)
{
    on_fatal(info && info->si_code == SI_USER ? info->si_pid : 0);
    direct_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
    if (!is_fault || !info || info->si_code <= 0)
        kernel_call(SYS_tgkill, getpid(), kernel_thread_id(), number);
}

static int install(int number);

static void dispatch(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    if (number == intercepted && info && interceptor(info, context)) {
        restart_finish_sleep(context, number);
        errno = saved_errno;
        return;
    }
    struct sigaction action = programs[number];
    if (action.sa_handler == SIG_DFL && number != intercepted)
        die_by_default(number, info);
    if (has_handler(&action) && action.sa_flags & (int)SA_RESETHAND) {
        programs[number].sa_handler = SIG_DFL;
        install(number);
    }
    errno = saved_errno;
    if (!has_handler(&action))
        return;

    struct delivery delivery = {
        .handler = action.sa_sigaction,
        .number = number,
        .info = info,
        .context = context,
        .wants_alternate_stack = action.sa_flags & SA_ONSTACK,
        .entry_stack = (uintptr_t)__builtin_dwarf_cfa(),
        .return_address = (uintptr_t)__builtin_return_address(0),
    };
    if (!signal_stack_is_entry(&delivery) && !masks_are_full()) {
        action.sa_sigaction(number, info, context); /* another handler is passing it on */
        return;
    }
    delivery.mask = masks_before_signal(context) | kernel_mask_of(&action.sa_mask) |
                    (action.sa_flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
    delivery.stays = handled_by_go & SIGNAL_BIT(number);
    if (!signal_stack_deliver(&delivery)) {
        /* As the kernel does when a signal's frame does not fit the stack. */
        die_by_default(SIGSEGV, NULL);
        kernel_set_mask(~SIGNAL_BIT(SIGSEGV));
    }
}

/* Any other action needs nothing from us, and is installed as it is. */
static bool needs_dispatch(int number, const struct sigaction *action)
{
    if (number == intercepted)
        return true;
    if (!has_handler(action))
        return action->sa_handler == SIG_DFL && is_watched(number);
    return action->sa_flags & SA_ONSTACK ||
           (action->sa_flags & (int)SA_RESETHAND && is_watched(number));
}

static int install_dispatch(int number)
{
    struct sigaction action = programs[number];
    bool is_programs = has_handler(&action);
    action.sa_sigaction = dispatch;
    action.sa_flags = is_programs ? action.sa_flags & ~(int)SA_RESETHAND : SA_RESTART;
    action.sa_flags |=
        SA_SIGINFO | (!is_programs || number == intercepted || number == SIGSEGV ? SA_ONSTACK : 0);
    /* No handler of the program's may jump out of ours, and no cancellation unwind it. */
    action.sa_mask.__val[0] = number == intercepted ? PEEK(aside_mask) : ALL_SIGNALS;
    return is_programs && number != intercepted ? next_sigaction(number, &action, NULL)
                                                : direct_sigaction(number, &action, NULL);
}

static void let_through(int number, bool is_relayed)
{
    if (is_relayed == !(PEEK(aside_mask) & SIGNAL_BIT(number)))
        return;
    __atomic_fetch_xor(&aside_mask, SIGNAL_BIT(number), __ATOMIC_RELAXED);
    if (intercepted)
        install_dispatch(intercepted);
}

static int install(int number)
{
    struct sigaction action = programs[number];
    if (!has_handler(&action) || !relay_suits(number, &action)) {
        let_through(number, false);
        return needs_dispatch(number, &action) ? install_dispatch(number)
                                               : next_sigaction(number, &action, NULL);
    }
    action.sa_sigaction = relay;
    action.sa_flags |= SA_SIGINFO;
    int result = next_sigaction(number, &action, NULL);
    let_through(number, result == 0);
    return result;
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == dispatch || action->sa_sigaction == relay;
}

static int read_programs_action(int number, struct sigaction *action)
{
    int result = direct_sigaction(number, NULL, action);
    if (result == 0 && !is_ours(action))
        result = next_sigaction(number, NULL, action);
    if (result == 0 && is_ours(action))
        *action = programs[number];
    return result;
}

/* A handler that is there already was set by a library that came before us, perhaps a sanitizer,
 * which would not let it be replaced. */
static void watch(int number)
{
    if (direct_sigaction(number, NULL, &programs[number]) != 0)
        return;
    watched |= SIGNAL_BIT(number);
    if (number == intercepted || programs[number].sa_handler == SIG_DFL)
        install(number);
}

void actions_intercept(int number, bool (*ours)(siginfo_t *, ucontext_t *))
{
    interceptor = ours;
    intercepted = number;
    watch(number);
}

void actions_start(void (*last_words)(pid_t sender))
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
                                SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    on_fatal = last_words;
    relay_start(programs);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        watch(fatal[i]);
    /* Finds the next definition now, since a handler must not call the loader. */
    read_programs_action(SIGKILL, &(struct sigaction){0});
}

void actions_hand_over(bool is_leaving)
{
    if (intercepted && is_leaving && programs[intercepted].sa_handler == SIG_IGN) {
        siginfo_t info;
        bool was_pending = kernel_take_pending(intercepted, &info); /* or it would be discarded */
        direct_sigaction(intercepted, &programs[intercepted], NULL);
        if (was_pending)
            kernel_send_to_self(intercepted, &info);
    } else if (intercepted && !is_leaving) {
        install(intercepted);
    }
}

/* Stores the action as the kernel would give it back. */
static int remember_and_install(int number, const struct sigaction *action)
{
    struct sigaction before = programs[number], installed;
    if (!is_ours(action))
        programs[number] = *action;
    bool is_gos = has_handler(action) && action->sa_flags & SA_ONSTACK &&
                  go_owns((uintptr_t)action->sa_sigaction);
    handled_by_go = (handled_by_go & ~SIGNAL_BIT(number)) | (is_gos ? SIGNAL_BIT(number) : 0);
    if (install(number) != 0) {
        programs[number] = before;
        return -1;
    }
    direct_sigaction(number, NULL, &installed);
    programs[number].sa_flags |= installed.sa_flags & FLAG_OF_RESTORER;
    programs[number].sa_restorer = installed.sa_restorer;
    sigdelset(&programs[number].sa_mask, SIGKILL);
    sigdelset(&programs[number].sa_mask, SIGSTOP);
    /* To ignore a signal discards it, but the kernel still sees our handler. */
    while (number == intercepted && !has_handler(&programs[number]) &&
           kernel_take_pending(number, NULL))
        continue;
    return 0;
}

int actions_change(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!actions_are_followed(number))
        return next_sigaction(number, action, old);
    struct sigaction before;
    kernel_mask mask = kernel_set_mask(ALL_SIGNALS);
    int result = read_programs_action(number, &before);
    /* A child of vfork shares our table but not our actions. */
    if (result == 0 && action)
        result = process_is_caller() ? remember_and_install(number, action)
                                     : next_sigaction(number, action, NULL);
    if (result == 0 && old)
        *old = before;
    kernel_set_mask(mask);
    return result;
}
