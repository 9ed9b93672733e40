#include "src/runtime/base/signals/masks.h"

#include "src/runtime/base/next.h"
#include "src/runtime/core/thread.h"
#include "src/runtime/sources/sampler/sampler.h"
#include "src/runtime/sources/sampler/trigger.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static THREAD_LOCAL struct {
    bool is_suspended;
    kernel_mask mask;
} suspension;

void masks_start(void)
{
    pthread_sigmask(SIG_BLOCK, NULL, NULL);
    sigprocmask(SIG_BLOCK, NULL, NULL);
}

kernel_mask masks_before_signal(const ucontext_t *context)
{
    bool was_suspended = suspension.is_suspended;
    suspension.is_suspended = false;
    return was_suspended ? suspension.mask : kernel_mask_of(&context->uc_sigmask);
}

bool masks_are_full(void)
{
    enum { CANCELLATION_SIGNAL = 32 };
    return kernel_change_mask(SIG_BLOCK, 0) & SIGNAL_BIT(CANCELLATION_SIGNAL);
}

void masks_follow(kernel_mask mask)
{
    sampler_set_blocked(thread_current, mask & SIGNAL_BIT(SAMPLE_SIGNAL));
}

/* The sampler hears first, so that no signal of its own is left pending behind the new mask. */
static void follow_change(int how, const sigset_t *set)
{
    bool is_named = set && kernel_mask_of(set) & SIGNAL_BIT(SAMPLE_SIGNAL);
    if (set && (how == SIG_SETMASK || (is_named && (how == SIG_BLOCK || how == SIG_UNBLOCK))))
        sampler_set_blocked(thread_current, is_named && how != SIG_UNBLOCK);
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
        sampler_set_blocked(thread_current, true);
    return NEXT(sighold)(number);
}

EXPORTED int sigrelse(int number)
{
    if (number == SAMPLE_SIGNAL)
        sampler_set_blocked(thread_current, false);
    return NEXT(sigrelse)(number);
}

EXPORTED int sigsuspend(const sigset_t *mask)
{
    suspension.mask = kernel_mask_of(mask);
    suspension.is_suspended = true;
    int result = NEXT(sigsuspend)(mask);
    suspension.is_suspended = false;
    return result;
}

/* A handler's own mask, or one that siglongjmp restores, holds samples back unknown to us. */
EXPORTED int sigpending(sigset_t *set)
{
    int result = NEXT(sigpending)(set);
    if (result == 0 && sigismember(set, SAMPLE_SIGNAL) && sampler_take_back_signal(thread_current))
        sigdelset(set, SAMPLE_SIGNAL);
    return result;
}
