#include "src/runtime/signals.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/runtime/base/next.h"
#include "src/runtime/process.h"
#include "src/runtime/sampler/restart.h"
#include "src/runtime/sampler/sampler.h"
#include "src/runtime/thread.h"

enum { STANDARD_SIGNALS = 32, HANDLER_STACK_BYTES = 256 * 1024 };

static int intercepted;
static bool (*interceptor)(int, siginfo_t *, void *);
static void (*on_fatal)(int);
static uint32_t watched; /* a bit for each signal whose action the program only thinks it holds */
static struct sigaction programs[STANDARD_SIGNALS];

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return NEXT(sigaction)(number, action, old);
}

void signals_set_mask(const sigset_t *mask, sigset_t *old)
{
    NEXT(pthread_sigmask)(SIG_SETMASK, mask, old);
}

/* A fault happens again when its instruction is retried, with the same state for the core dump. */
static void die_by_default(int number, const siginfo_t *info)
{
    int saved_errno = errno;
    on_fatal(number);
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
    if (!is_fault || !info || info->si_code <= 0)
        syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
    errno = saved_errno;
}

static void install(int number);

static void dispatch(int number, siginfo_t *info, void *context)
{
    if (number == intercepted && info && interceptor(number, info, context)) {
        restart_finish_sleep(context, number);
        return;
    }
    struct sigaction action = programs[number];
    if (action.sa_handler == SIG_DFL && number != intercepted)
        die_by_default(number, info);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;
    if (action.sa_flags & (int)SA_RESETHAND) {
        programs[number] = (struct sigaction){.sa_handler = SIG_DFL};
        install(number);
    }
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

/* A handler that stays needs nothing from us, and is installed as it is. */
static bool needs_dispatch(int number)
{
    const struct sigaction *action = &programs[number];
    return number == intercepted || action->sa_handler == SIG_DFL ||
           (action->sa_handler != SIG_IGN && action->sa_flags & (int)SA_RESETHAND);
}

static void install(int number)
{
    struct sigaction action = programs[number];
    bool has_handler = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    if (needs_dispatch(number)) {
        action.sa_sigaction = dispatch;
        action.sa_flags = (action.sa_flags & ~(int)SA_RESETHAND) | SA_SIGINFO;
    }
    if (number == intercepted || (!has_handler && needs_dispatch(number)))
        action.sa_flags =
            SA_SIGINFO | SA_ONSTACK | (has_handler ? action.sa_flags & SA_RESTART : SA_RESTART);
    /* No handler of the program's may jump out of ours. */
    if (!has_handler)
        sigfillset(&action.sa_mask);
    real_sigaction(number, &action, NULL);
}

static void watch(int number)
{
    if (real_sigaction(number, NULL, &programs[number]) != 0)
        return;
    watched |= 1U << number;
    install(number);
}

void signals_intercept(int number, bool (*ours)(int, siginfo_t *, void *))
{
    interceptor = ours;
    intercepted = number;
    watch(number);
}

void signals_watch_fatal(void (*last_words)(int))
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS,  SIGFPE,
                                SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    on_fatal = last_words;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        watch(fatal[i]);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number <= 0 || number >= STANDARD_SIGNALS || !(watched >> number & 1))
        return real_sigaction(number, action, old);
    struct sigaction before;
    real_sigaction(number, NULL, &before);
    if (before.sa_sigaction == dispatch)
        before = programs[number];
    /* A child of vfork shares our table but not our actions. */
    if (action && !process_is_caller()) {
        real_sigaction(number, action, NULL);
    } else if (action) {
        if (action->sa_sigaction != dispatch)
            programs[number] = *action;
        install(number);
    }
    if (old)
        *old = before;
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static bool is_ours_to_set(int number, sighandler_t handler)
{
    return number > 0 && number < STANDARD_SIGNALS && watched >> number & 1 && handler != SIG_ERR;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return is_ours_to_set(number, handler) ? set_handler(number, handler, SA_RESTART)
                                           : NEXT(signal)(number, handler);
}

/* What signal() means in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return is_ours_to_set(number, handler)
               ? set_handler(number, handler, (int)SA_RESETHAND | SA_NODEFER)
               : NEXT(__sysv_signal)(number, handler);
}

bool signals_is_blocked(int number)
{
    sigset_t mask;
    signals_set_mask(NULL, &mask);
    return sigismember(&mask, number) == 1;
}

/* Tells the sampler first, so that no signal is left pending behind the new mask. */
static void follow_mask(int how, const sigset_t *set)
{
    if (!set || !intercepted)
        return;
    int saved_errno = errno;
    bool is_named = sigismember(set, intercepted) == 1;
    if (how == SIG_SETMASK || (is_named && (how == SIG_BLOCK || how == SIG_UNBLOCK)))
        sampler_set_blocked(thread_current, is_named && how != SIG_UNBLOCK);
    errno = saved_errno;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    follow_mask(how, set);
    return NEXT(pthread_sigmask)(how, set, old);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    follow_mask(how, set);
    return NEXT(sigprocmask)(how, set, old);
}

void signals_attach(struct thread *thread)
{
    stack_t current;
    if (!watched || sigaltstack(NULL, &current) != 0 || !(current.ss_flags & SS_DISABLE))
        return;
    if (!thread->handler_stack)
        thread->handler_stack = arena_take(&thread->arena, HANDLER_STACK_BYTES);
    if (thread->handler_stack)
        sigaltstack(&(stack_t){.ss_sp = thread->handler_stack, .ss_size = HANDLER_STACK_BYTES},
                    NULL);
}

void signals_detach(struct thread *thread)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && thread->handler_stack &&
        current.ss_sp == thread->handler_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
