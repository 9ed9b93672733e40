#include "src/runtime/base/aside.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "src/runtime/base/checkers.h"
#include "src/runtime/base/kernel.h"

static struct own_stack *stacks;
static THREAD_LOCAL bool is_aside;

uint64_t aside_mask = ALL_SIGNALS;

/* The layout is a guard page, the stack, and then its description. */
static struct own_stack *map_stack(void)
{
    size_t guard = getauxval(AT_PAGESZ), size = guard + OWN_STACK_BYTES + sizeof(struct own_stack);
    long memory = kernel_call6(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory < 0)
        return NULL;
    kernel_call(SYS_mprotect, memory, (long)guard, PROT_NONE);
    char *base = (char *)memory + guard;
    struct own_stack *stack = (struct own_stack *)(base + OWN_STACK_BYTES);
    *stack = (struct own_stack){PEEK(stacks), {lock_generation}, base};
    while (!__atomic_compare_exchange_n(&stacks, &stack->next, stack, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
        continue;
    return stack;
}

/* Nothing ever waits for a stack, so it does not count among the locks held. */
struct own_stack *own_stack_take(void)
{
    FOR_LIST (stack, stacks)
        if (PEEK(stack->taken.generation) != lock_generation && lock_try(&stack->taken)) {
            locks_held--;
            return stack;
        }
    return map_stack();
}

void own_stack_return(struct own_stack *stack)
{
    PUBLISH(stack->taken.generation, 0);
}

void own_stack_keep_in_child(struct own_stack *stack)
{
    stack->taken.generation = lock_generation;
}

__attribute__((visibility("hidden"))) void aside_call_on(void *argument, void (*function)(void *),
                                                         void *stack_top);

/* The frame pointer keeps the old stack, for the return and for debuggers. */
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl aside_call_on\n"
        ".hidden aside_call_on\n"
        ".type aside_call_on, %function\n"
        "aside_call_on:\n"
        ".cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "call *%rsi\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
#else
        "stp x29, x30, [sp, -16]!\n"
        "mov x29, sp\n"
        ".cfi_def_cfa x29, 16\n"
        ".cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\n"
        "mov sp, x2\n"
        "blr x1\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], 16\n"
        ".cfi_def_cfa sp, 0\n"
#endif
        "ret\n"
        ".cfi_endproc\n"
        ".size aside_call_on, . - aside_call_on\n"
        ".popsection");

bool aside_is_running(void)
{
    return is_aside;
}

void aside_run(void (*function)(void *), void *argument)
{
    int saved_errno = errno, cancellation;
    if (is_aside) {
        function(argument);
        errno = saved_errno;
        return;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    kernel_mask mask = kernel_change_mask(SIG_BLOCK, PEEK(aside_mask));
    is_aside = true;
    /* Valgrind would take the jump for a huge frame, and all memory in between for undefined. */
    struct own_stack *stack = checkers.valgrind ? NULL : own_stack_take();
    if (stack) {
        aside_call_on(argument, function, stack->base + OWN_STACK_BYTES);
        own_stack_return(stack);
    } else {
        function(argument);
    }
    is_aside = false;
    errno = saved_errno;
    kernel_set_mask(mask);
    pthread_setcancelstate(cancellation, NULL);
}
