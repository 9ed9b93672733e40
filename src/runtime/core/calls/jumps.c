/* The C library's ways of leaving a function without returning. See interruptions.h. */
#undef _FORTIFY_SOURCE /* which would rename the functions that are defined here */

#include <setjmp.h>
#include <ucontext.h>

#include "src/runtime/base/next.h"
#include "src/runtime/base/signals/stack.h"
#include "src/runtime/core/calls/interruptions.h"

EXPORTED void __longjmp_chk(jmp_buf target, int value) __attribute__((noreturn));

/* They are looked up before any signal handler can need them, since dlsym is not safe there. */
#define JUMP(name)                                                         \
    static void *next_##name;                                              \
    __attribute__((constructor)) static void find_##name(void)             \
    {                                                                      \
        next_definition(&next_##name, #name);                              \
    }                                                                      \
    EXPORTED void name(jmp_buf target, int value)                          \
    {                                                                      \
        void (*next)(jmp_buf, int) = next_definition(&next_##name, #name); \
        interruption_begin(thread_current);                                \
        next(target, value);                                               \
        __builtin_unreachable();                                           \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)

static void *next_checked_jump;

__attribute__((constructor)) static void find_checked_jump(void)
{
    next_definition(&next_checked_jump, "__longjmp_chk");
}

/* A fortified longjmp asks the kernel whether a jump to a lower address leaves a signal stack, and
 * the kernel does not know the program's. */
void __longjmp_chk(jmp_buf target, int value)
{
    void (*next)(jmp_buf, int) = signal_stack_is_in_use()
                                     ? next_siglongjmp
                                     : next_definition(&next_checked_jump, "__longjmp_chk");
    interruption_begin(thread_current);
    next(target, value);
    __builtin_unreachable();
}

static void *next_setcontext, *next_swapcontext;

__attribute__((constructor)) static void find_context_functions(void)
{
    next_definition(&next_setcontext, "setcontext");
    next_definition(&next_swapcontext, "swapcontext");
}

EXPORTED int setcontext(const ucontext_t *target)
{
    __typeof__(&setcontext) next = next_definition(&next_setcontext, "setcontext");
    interruption_begin(thread_current);
    return next(target);
}

static __attribute__((noinline)) int swap_in_call(ucontext_t *saved, const ucontext_t *target)
{
    struct thread *thread = thread_current;
    uintptr_t frame = interruption_begin(thread);
    int result = ((__typeof__(&swapcontext))next_swapcontext)(saved, target);
    interruption_end(thread, frame);
    return result;
}

/* Outside a call it is a jump, and leaves no frame of ours in the saved context. */
EXPORTED int swapcontext(ucontext_t *saved, const ucontext_t *target)
{
    __typeof__(&swapcontext) next = next_definition(&next_swapcontext, "swapcontext");
    return thread_current->call_frame ? swap_in_call(saved, target) : next(saved, target);
}
