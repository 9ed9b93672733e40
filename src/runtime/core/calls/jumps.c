/* The C library's ways of leaving a function without returning. See interruptions.h. */
#undef _FORTIFY_SOURCE /* which would rename the functions that are defined here */

#include <setjmp.h>
#include <ucontext.h>

#include "src/runtime/base/next.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/calls/interruptions.h"

EXPORTED void __longjmp_chk(jmp_buf target, int value) __attribute__((noreturn));

/* The C library's own. */
static struct {
    void *longjmp, *_longjmp, *siglongjmp, *__longjmp_chk, *setcontext, *swapcontext;
} originals;

#define ORIGINAL(name) next_definition(&originals.name, #name)

/* They are looked up before any signal handler can need them, since dlsym is not safe there. */
__attribute__((constructor)) static void find_originals(void)
{
    ORIGINAL(longjmp);
    ORIGINAL(_longjmp);
    ORIGINAL(siglongjmp);
    ORIGINAL(__longjmp_chk);
    ORIGINAL(setcontext);
    ORIGINAL(swapcontext);
}

HOT_INLINE __attribute__((noreturn)) void jump(void (*original)(jmp_buf, int), jmp_buf target,
                                               int value)
{
    interruption_begin(thread_current);
    original(target, value);
    __builtin_unreachable();
}

EXPORTED void longjmp(jmp_buf target, int value)
{
    jump(ORIGINAL(longjmp), target, value);
}

EXPORTED void _longjmp(jmp_buf target, int value)
{
    jump(ORIGINAL(_longjmp), target, value);
}

EXPORTED void siglongjmp(jmp_buf target, int value)
{
    jump(ORIGINAL(siglongjmp), target, value);
}

/* A fortified longjmp asks the kernel whether a jump to a lower address leaves a signal stack, and
 * the kernel does not know the program's. */
void __longjmp_chk(jmp_buf target, int value)
{
    jump(signal_stack_is_in_use() ? ORIGINAL(siglongjmp) : ORIGINAL(__longjmp_chk), target, value);
}

EXPORTED int setcontext(const ucontext_t *target)
{
    __typeof__(&setcontext) original = ORIGINAL(setcontext);
    interruption_begin(thread_current);
    return original(target);
}

static __attribute__((noinline)) int swap_in_call(__typeof__(&swapcontext) original,
                                                  ucontext_t *saved, const ucontext_t *target)
{
    struct thread *thread = thread_current;
    uintptr_t frame = interruption_begin(thread);
    int result = original(saved, target);
    interruption_end(thread, frame);
    return result;
}

/* Outside a call it is a jump, and leaves no frame of ours in the saved context. */
EXPORTED int swapcontext(ucontext_t *saved, const ucontext_t *target)
{
    __typeof__(&swapcontext) original = ORIGINAL(swapcontext);
    return thread_current->call_frame ? swap_in_call(original, saved, target)
                                      : original(saved, target);
}
