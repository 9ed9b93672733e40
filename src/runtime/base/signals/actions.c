#include "src/runtime/base/signals/actions.h"

#include <errno.h>
#include <unistd.h>

#include "src/runtime/base/aside.h"
#include "src/runtime/base/go.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/base/signals/masks.h"
#include "src/runtime/base/signals/relay.h"
#include "src/runtime/base/signals/restart.h"
#include "src/runtime/base/signals/stack.h"

/* The C library adds this flag to every action, and the program sees it when it asks. */
enum { FLAG_OF_RESTORER = 0x04000000 };

static struct {
    struct interception interception; /* its number is 0 if there is none */
    void (*last_words)(pid_t sender);
    kernel_mask watched; /* those whose default action we must see */
    kernel_mask handled_by_go;
    /* What the program has set, for each signal whose handler in the kernel is ours. */
    struct sigaction programs[NSIG];
} actions;

static bool is_intercepted(int number)
{
    return number == actions.interception.number;
}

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
    return actions.watched && number > 0 && number < NSIG;
}

static bool is_watched(int number)
{
    return actions.watched & SIGNAL_BIT(number);
}

/* A fault happens again when its instruction is retried, with the same state for the core dump. */
static void die_by_default(int number, const siginfo_t *info)
{
    actions.last_words(info && info->si_code == SI_USER ? info->si_pid : 0);
    direct_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
    if (!is_fault || !info || info->si_code <= 0)
        kernel_call(SYS_tgkill, getpid(), kernel_thread_id(), number);
}

static int install(int number);

static void run_programs_handler(const struct sigaction *action, struct delivery *delivery)
{
    bool is_passed_on =
        !signal_stack_is_entry(delivery) && !masks_are_full(); /* by another handler */
    if (is_passed_on) {
        delivery->handler(delivery->number, delivery->info, delivery->context);
        return;
    }
    delivery->mask = masks_before_signal(delivery->context) | kernel_mask_of(&action->sa_mask);
    if (!(action->sa_flags & SA_NODEFER))
        delivery->mask |= SIGNAL_BIT(delivery->number);
    delivery->stays = actions.handled_by_go & SIGNAL_BIT(delivery->number);
    if (!signal_stack_deliver(delivery)) {
        /* As the kernel does when a signal's frame does not fit the stack. */
        die_by_default(SIGSEGV, NULL);
        kernel_set_mask(~SIGNAL_BIT(SIGSEGV));
    }
}

/* Our handler in the kernel. A signal is either our own, or gets what the program has asked for:
 * its default action, nothing, or its handler. */
static void dispatch(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    if (is_intercepted(number) && info && actions.interception.take(info, context)) {
        restart_finish_sleep(context, number);
        errno = saved_errno;
        return;
    }
    struct sigaction action = actions.programs[number];
    if (action.sa_handler == SIG_DFL && !is_intercepted(number))
        die_by_default(number, info);
    if (has_handler(&action) && action.sa_flags & (int)SA_RESETHAND) {
        actions.programs[number].sa_handler = SIG_DFL;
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
        .mask_will_return = actions.interception.mask_will_return,
        .wants_alternate_stack = action.sa_flags & SA_ONSTACK,
        .entry_stack = (uintptr_t)__builtin_dwarf_cfa(),
        .return_address = (uintptr_t)__builtin_return_address(0),
    };
    run_programs_handler(&action, &delivery);
}

/* Any other action needs nothing from us, and is installed as it is. */
static bool needs_dispatch(int number, const struct sigaction *action)
{
    if (is_intercepted(number))
        return true;
    if (!has_handler(action))
        return action->sa_handler == SIG_DFL && is_watched(number);
    return action->sa_flags & SA_ONSTACK ||
           (action->sa_flags & (int)SA_RESETHAND && is_watched(number));
}

/* The program's flags stay as far as they can, since they decide whether system calls restart. */
static int install_dispatch(int number)
{
    struct sigaction action = actions.programs[number];
    bool is_programs = has_handler(&action);
    action.sa_sigaction = dispatch;
    action.sa_flags = is_programs ? action.sa_flags & ~(int)SA_RESETHAND : SA_RESTART;
    action.sa_flags |= SA_SIGINFO;
    if (!is_programs || is_intercepted(number) || number == SIGSEGV)
        action.sa_flags |= SA_ONSTACK;
    /* No handler of the program's may jump out of ours, and no cancellation unwind it. */
    kernel_mask_store(&action.sa_mask, is_intercepted(number) ? PEEK(aside_mask) : ALL_SIGNALS);
    if (is_programs && !is_intercepted(number))
        return next_sigaction(number, &action, NULL);
    return direct_sigaction(number, &action, NULL);
}

/* Our own code leaves a relayed signal unblocked; see relay.h. */
static void let_through(int number, bool is_relayed)
{
    bool was_let_through = !(PEEK(aside_mask) & SIGNAL_BIT(number));
    if (is_relayed == was_let_through)
        return;
    __atomic_fetch_xor(&aside_mask, SIGNAL_BIT(number), __ATOMIC_RELAXED);
    if (actions.interception.number)
        install_dispatch(actions.interception.number);
}

static int install(int number)
{
    struct sigaction action = actions.programs[number];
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
        *action = actions.programs[number];
    return result;
}

/* A handler that is there already was set by a library that came before us, perhaps a sanitizer,
 * which would not let it be replaced. */
static void watch(int number)
{
    if (direct_sigaction(number, NULL, &actions.programs[number]) != 0)
        return;
    actions.watched |= SIGNAL_BIT(number);
    if (is_intercepted(number) || actions.programs[number].sa_handler == SIG_DFL)
        install(number);
}

void actions_intercept(struct interception interception)
{
    actions.interception = interception;
    watch(interception.number);
}

void actions_start(void (*last_words)(pid_t sender))
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
                                SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    actions.last_words = last_words;
    relay_start(actions.programs);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        watch(fatal[i]);
    /* Finds the next definition now, since a handler must not call the loader. */
    read_programs_action(SIGKILL, &(struct sigaction){0});
}

void actions_hand_over(bool is_leaving)
{
    int number = actions.interception.number;
    if (!number)
        return;
    if (!is_leaving) {
        install(number);
    } else if (actions.programs[number].sa_handler == SIG_IGN) {
        siginfo_t info;
        bool was_pending = kernel_take_pending(number, &info); /* or it would be discarded */
        direct_sigaction(number, &actions.programs[number], NULL);
        if (was_pending)
            kernel_send_to_self(number, &info);
    }
}

/* Stores the action as the kernel would give it back. */
static int remember_and_install(int number, const struct sigaction *action)
{
    struct sigaction before = actions.programs[number], installed;
    if (!is_ours(action))
        actions.programs[number] = *action;
    bool is_gos = has_handler(action) && action->sa_flags & SA_ONSTACK &&
                  go_owns((uintptr_t)action->sa_sigaction);
    actions.handled_by_go =
        (actions.handled_by_go & ~SIGNAL_BIT(number)) | (is_gos ? SIGNAL_BIT(number) : 0);
    if (install(number) != 0) {
        actions.programs[number] = before;
        return -1;
    }
    direct_sigaction(number, NULL, &installed);
    actions.programs[number].sa_flags |= installed.sa_flags & FLAG_OF_RESTORER;
    actions.programs[number].sa_restorer = installed.sa_restorer;
    sigdelset(&actions.programs[number].sa_mask, SIGKILL);
    sigdelset(&actions.programs[number].sa_mask, SIGSTOP);
    /* To ignore a signal discards it, but the kernel still sees our handler. */
    while (is_intercepted(number) && !has_handler(&actions.programs[number]) &&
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
        result = owner_is_caller() ? remember_and_install(number, action)
                                   : next_sigaction(number, action, NULL);
    if (result == 0 && old)
        *old = before;
    kernel_set_mask(mask);
    return result;
}
