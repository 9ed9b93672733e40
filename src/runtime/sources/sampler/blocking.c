#include "src/runtime/sources/sampler/blocking.h"

#include "src/runtime/base/aside.h"
#include "src/runtime/base/next.h"
#include "src/runtime/base/owner.h"
#include "src/runtime/sources/sampler/charges.h"
#include "src/runtime/sources/sampler/silences.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Removes a pending SAMPLE_SIGNAL and returns true, unless it is the program's. */
static bool take_back_signal(void)
{
    siginfo_t info = {0};
    if (!sampler_of_caller() || !kernel_take_pending(SAMPLE_SIGNAL, &info))
        return false;
    if (trigger_of_signal(&info) != TRIGGER_NONE)
        return true;
    kernel_send_to_self(SAMPLE_SIGNAL, &info);
    return false;
}

/* A thread whose trigger cannot be started again stays as good as blocked. */
static void toggle(void *argument)
{
    struct thread *thread = argument;
    struct sampler *sampler = sampler_of(thread);
    silences_stop_trigger(thread);
    bool runs_again = sampler->blocked && pace_unblock(&sampler->pace);
    POKE(sampler->blocked, !runs_again);
    sampler->was_slow = true;
    charges_mark_now(thread);
    if (sampler->blocked)
        take_back_signal();
}

static void set_blocked(bool blocked)
{
    const struct sampler *sampler = sampler_of_caller();
    if (!sampler || sampler->blocked == blocked)
        return;
    bool is_programs_change =
        !thread_current->in_profiler && !aside_is_running() && owner_is_caller();
    if (is_programs_change)
        aside_run(toggle, thread_current);
}

void blocking_start(void)
{
    pthread_sigmask(SIG_BLOCK, NULL, NULL);
    sigprocmask(SIG_BLOCK, NULL, NULL);
}

void blocking_follow_mask(kernel_mask mask)
{
    set_blocked(mask & SIGNAL_BIT(SAMPLE_SIGNAL));
}

bool blocking_is_in_force(void)
{
    const struct sampler *sampler = sampler_of_caller();
    return !sampler || sampler->blocked;
}

/* This comes before the change, so that no signal of ours is left pending behind the new mask. */
static void follow_change(int how, const sigset_t *set)
{
    if (!set)
        return;
    bool is_named = kernel_mask_of(set) & SIGNAL_BIT(SAMPLE_SIGNAL);
    if (how == SIG_SETMASK)
        set_blocked(is_named);
    else if (is_named && (how == SIG_BLOCK || how == SIG_UNBLOCK))
        set_blocked(how == SIG_BLOCK);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    follow_change(how, set);
    return NEXT(pthread_sigmask)(how, set, old);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    follow_change(how, set);
    return NEXT(sigprocmask)(how, set, old);
}

EXPORTED int sighold(int number)
{
    if (number == SAMPLE_SIGNAL)
        set_blocked(true);
    return NEXT(sighold)(number);
}

EXPORTED int sigrelse(int number)
{
    if (number == SAMPLE_SIGNAL)
        set_blocked(false);
    return NEXT(sigrelse)(number);
}

/* A handler's own mask, or one that siglongjmp restores, holds samples back unknown to us. */
EXPORTED int sigpending(sigset_t *set)
{
    int result = NEXT(sigpending)(set);
    if (result == 0 && sigismember(set, SAMPLE_SIGNAL) && take_back_signal())
        sigdelset(set, SAMPLE_SIGNAL);
    return result;
}
