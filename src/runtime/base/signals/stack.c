#include "src/runtime/base/signals/stack.h"

#include <errno.h>

#include "src/runtime/base/aside.h"
#include "src/runtime/base/checkers.h"
#include "src/runtime/base/mappings.h"
#include "src/runtime/base/owner.h"

/* The stack is disabled while a handler runs; glibc's headers lack the name. */
#define AUTODISARM ((int)(1U << 31))

enum { FRAME_ALIGNMENT = 64 };

static THREAD_LOCAL struct own_stack *ours;
static THREAD_LOCAL stack_t programs;

/* The signal whose frame has just moved. Signals stay blocked until it has been read. */
static THREAD_LOCAL struct delivery moved;

static long set_in_kernel(const stack_t *stack, stack_t *old)
{
    return kernel_call(SYS_sigaltstack, (long)stack, (long)old, 0);
}

static long install_ours(stack_t *old)
{
    return set_in_kernel(&(stack_t){.ss_sp = ours->base, .ss_size = OWN_STACK_BYTES}, old);
}

void signal_stack_attach(void)
{
    if (ours || !(ours = own_stack_take()) || install_ours(&programs) == 0)
        return;
    own_stack_return(ours);
    ours = NULL;
}

void signal_stack_detach(void)
{
    stack_t current = {0};
    set_in_kernel(NULL, &current);
    if (!ours || (current.ss_sp == ours->base && set_in_kernel(&programs, NULL) != 0))
        return;
    own_stack_return(ours);
    ours = NULL;
}

void signal_stack_keep_in_child(void)
{
    if (ours)
        own_stack_keep_in_child(ours);
}

static bool is_on_programs(uintptr_t stack_pointer)
{
    return !(programs.ss_flags & AUTODISARM) &&
           stack_pointer - (uintptr_t)programs.ss_sp - 1 < programs.ss_size;
}

/* The kernel has the new stack for a moment, to check it and to tidy its description. */
static long replace_programs(const stack_t *stack)
{
    kernel_mask mask = kernel_set_mask(ALL_SIGNALS);
    long result = set_in_kernel(stack, NULL);
    /* A child of vfork shares our variables but not our stack. */
    if (result == 0 && owner_is_caller())
        install_ours(&programs);
    kernel_set_mask(mask);
    return result;
}

int signal_stack_change(const stack_t *stack, stack_t *old)
{
    stack_t before = programs;
    bool is_in_use = is_on_programs((uintptr_t)&before);
    before.ss_flags |= is_in_use ? SS_ONSTACK : 0;
    long result = 0;
    if (!ours)
        result = set_in_kernel(stack, &before);
    else if (stack)
        result = is_in_use ? -EPERM : replace_programs(stack);
    if (result != 0) {
        errno = (int)-result;
        return -1;
    }
    if (old)
        *old = before;
    return 0;
}

#ifndef __SANITIZE_THREAD__ /* which calls this before code built with it can run */
EXPORTED int sigaltstack(const stack_t *stack, stack_t *old)
{
    return signal_stack_change(stack, old);
}
#endif

bool signal_stack_is_in_use(void)
{
    return ours && is_on_programs((uintptr_t)__builtin_frame_address(0));
}

/* Stands where the kernel would have called the program's handler, and returns into the kernel. */
static void run_moved(void)
{
    ucontext_t *context = moved.context;
    siginfo_t *info = moved.info;
    void (*handler)(int, siginfo_t *, void *) = moved.handler;
    void (*mask_will_return)(kernel_mask) = moved.mask_will_return;
    int number = moved.number;
    stack_t disarmed = programs;
    if (disarmed.ss_flags & AUTODISARM)
        programs = (stack_t){.ss_flags = SS_DISABLE};
    kernel_set_mask(moved.mask);
    handler(number, info, context);
    if (disarmed.ss_flags & AUTODISARM)
        programs = disarmed;
    if (mask_will_return)
        mask_will_return(kernel_mask_of(&context->uc_sigmask));
}

#if defined(__x86_64__)

/* The frame is the return address, the context, the signal's details and the vector registers. */
enum { RED_ZONE = 128 };
#define FRAME_START(delivery) ((uintptr_t)(delivery)->context - sizeof(uintptr_t))
#define ENTRY_STACK(delivery) ((uintptr_t)(delivery)->context)
#define INTERRUPTED_STACK(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RSP])

static void shift_pointers(ucontext_t *context, uintptr_t shift)
{
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (void *)((uintptr_t)context->uc_mcontext.fpregs + shift);
}

static void enter_moved(void)
{
    __asm__ volatile("mov %0, %%rsp; jmp *%1"
                     :
                     : "r"(FRAME_START(&moved)), "r"(run_moved)
                     : "memory");
}

#else

/* The frame is the signal's details, the context, and any registers that do not fit in that. */
enum { RED_ZONE = 0 };
#define FRAME_START(delivery) ((uintptr_t)(delivery)->info)
#define ENTRY_STACK(delivery) FRAME_START(delivery)
#define INTERRUPTED_STACK(context) ((uintptr_t)(context)->uc_mcontext.sp)

static void shift_pointers(ucontext_t *context, uintptr_t shift)
{
    for (struct _aarch64_ctx *record = (void *)context->uc_mcontext.__reserved; record->magic;
         record = (void *)((char *)record + record->size))
        if (record->magic == EXTRA_MAGIC)
            ((struct extra_context *)record)->datap += shift;
}

static void enter_moved(void)
{
    register void (*function)(void) __asm__("x16") = run_moved;
    __asm__ volatile("mov x30, %0; mov sp, %1; br x16"
                     :
                     : "r"(moved.return_address), "r"(FRAME_START(&moved)), "r"(function)
                     : "x30", "memory");
}

#endif

bool signal_stack_is_entry(const struct delivery *delivery)
{
    return delivery->entry_stack == ENTRY_STACK(delivery);
}

/* A frame that has others above it on our stack stays, as does one that Valgrind has made. */
static bool can_move(const struct delivery *delivery)
{
    return signal_stack_is_entry(delivery) && !delivery->stays && !checkers.valgrind &&
           own_stack_holds(ours, FRAME_START(delivery)) &&
           !own_stack_holds(ours, INTERRUPTED_STACK(delivery->context));
}

/* The fault may be an overflow of that very stack. */
static bool has_room_at(uintptr_t address)
{
    int saved_errno = errno;
    bool has_room = mapping_is_readable(address);
    errno = saved_errno;
    return has_room;
}

bool signal_stack_deliver(const struct delivery *delivery)
{
    if (!can_move(delivery)) {
        kernel_mask mask = kernel_set_mask(delivery->mask);
        delivery->handler(delivery->number, delivery->info, delivery->context);
        kernel_set_mask(mask);
        return true;
    }
    uintptr_t top = INTERRUPTED_STACK(delivery->context) - RED_ZONE;
    if (delivery->wants_alternate_stack && programs.ss_size && !is_on_programs(top))
        top = (uintptr_t)programs.ss_sp + programs.ss_size;
    uintptr_t frame = FRAME_START(delivery), end = (uintptr_t)ours->base + OWN_STACK_BYTES;
    uintptr_t shift = (top & -(uintptr_t)FRAME_ALIGNMENT) - end;
    if (is_on_programs(top) && !is_on_programs(frame + shift))
        return false;
    if (delivery->number == SIGSEGV && !has_room_at(frame + shift))
        return false;

    memcpy((void *)(frame + shift), (const void *)frame, end - frame);
    moved = *delivery;
    moved.info = (siginfo_t *)((uintptr_t)delivery->info + shift);
    moved.context = (ucontext_t *)((uintptr_t)delivery->context + shift);
    shift_pointers(moved.context, shift);
    enter_moved();
    __builtin_unreachable();
}
