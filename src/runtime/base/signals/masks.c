#include "src/runtime/base/signals/masks.h"

#include "src/runtime/base/next.h"

static THREAD_LOCAL struct {
    bool is_suspended;
    kernel_mask mask;
} suspension;

kernel_mask masks_before_signal(const ucontext_t *context)
{
    bool was_suspended = suspension.is_suspended;
    suspension.is_suspended = false;
    return was_suspended ? suspension.mask : kernel_mask_of(&context->uc_sigmask);
}

bool masks_are_full(void)
{
    enum { CANCELLATION_SIGNAL = 32 };
    return kernel_current_mask() & SIGNAL_BIT(CANCELLATION_SIGNAL);
}

EXPORTED int sigsuspend(const sigset_t *mask)
{
    suspension.mask = kernel_mask_of(mask);
    suspension.is_suspended = true;
    int result = NEXT(sigsuspend)(mask);
    suspension.is_suspended = false;
    return result;
}
