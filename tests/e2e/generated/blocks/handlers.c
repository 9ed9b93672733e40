/* Signal handlers, and the stacks that they run on. */
#include "support.h"

#include <setjmp.h>
#include <ucontext.h>

#ifndef SS_AUTODISARM
#define SS_AUTODISARM ((int)(1U << 31)) /* only the kernel's headers have it */
#endif

/* What a handler has for itself, beyond the kernel's frame. */
#define TIGHT_SPARE_BYTES 2048
#define SMALL_SPARE_BYTES 6144

#define EDITED_RESULT 42

struct delivery {
    body_fn body;
    enum leaving how;
    stack_t stack;
    sigjmp_buf out;
};

static __thread struct delivery *expected;
static __thread char *volatile probed_frame;

struct stack_change {
    stack_t now, before;
    bool made;
};

/* With no bytes, leaves the thread without a signal stack. The kernel refuses any change to a
 * thread that is running on its signal stack. */
static struct stack_change change_stack(size_t bytes, int flags)
{
    struct stack_change change = {.now = {.ss_sp = bytes ? map_stack(bytes) : NULL,
                                          .ss_size = bytes,
                                          .ss_flags = bytes ? flags : SS_DISABLE}};
    CHECK(sigaltstack(NULL, &change.before) == 0);
    if (bytes || !(change.before.ss_flags & SS_DISABLE)) {
        change.made = sigaltstack(&change.now, NULL) == 0;
        if (!change.made)
            say("sigaltstack failed with", errno);
    }
    return change;
}

static void undo_stack_change(const struct stack_change *change)
{
    if (change->made)
        CHECK(sigaltstack(&change->before, NULL) == 0);
    if (change->now.ss_sp)
        unmap_stack(change->now.ss_sp, change->now.ss_size);
}

static void note_frame(int signo)
{
    probed_frame = __builtin_frame_address(0);
}

/* The size of the kernel's frame, which depends on the processor. */
static size_t signal_frame_bytes(void)
{
    struct stack_change change = change_stack(ROOMY_BYTES, 0);
    struct sigaction before = set_handler(SIGUSR2, note_frame, SA_ONSTACK);
    sigset_t mask = change_mask(SIG_UNBLOCK, SIGUSR2);
    CHECK(raise(SIGUSR2) == 0);
    size_t used = change.made ? (char *)change.now.ss_sp + ROOMY_BYTES - probed_frame : 0;
    restore_mask(&mask);
    restore_action(SIGUSR2, &before);
    undo_stack_change(&change);
    return used;
}

static size_t bytes_of(enum signal_stack stack)
{
    if (stack == SMALL_STACK || stack == TIGHT_STACK)
        return signal_frame_bytes() +
               (stack == SMALL_STACK ? SMALL_SPARE_BYTES : TIGHT_SPARE_BYTES);
    return stack == NO_STACK ? 0 : ROOMY_BYTES;
}

static void handle(int signo, siginfo_t *info, void *context)
{
    struct delivery *delivery = expected;
    ucontext_t *interrupted = context;
    size_t offset = (char *)__builtin_frame_address(0) - (char *)delivery->stack.ss_sp;
    say("handling", info->si_signo);
    say("sent with code", info->si_code);
    say("on the stack made for it", offset < delivery->stack.ss_size);
    say("SIGURG was blocked before", sigismember(&interrupted->uc_sigmask, SIGURG));
    show_mask();
    delivery->body();
    if (delivery->how == EDIT_MASK)
        sigaddset(&interrupted->uc_sigmask, SIGURG);
    if (delivery->how == JUMP_OUT)
        siglongjmp(delivery->out, 1);
}

static void deliver(int signo, struct delivery *delivery)
{
    expected = delivery;
    if (sigsetjmp(delivery->out, 1) == 0)
        CHECK(raise(signo) == 0);
    expected = NULL;
}

void in_handler(int signo, int flags, enum signal_stack stack, enum leaving how, body_fn body)
{
    struct stack_change change =
        change_stack(bytes_of(stack), stack == DISARMING_STACK ? SS_AUTODISARM : 0);
    struct delivery delivery = {.body = body, .how = how, .stack = change.now};
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = flags | SA_SIGINFO}, before;
    sigaddset(&action.sa_mask, SIGHUP);
    CHECK(sigaction(signo, &action, &before) == 0);
    sigset_t mask = change_mask(SIG_UNBLOCK, signo);
    deliver(signo, &delivery);
    work(1);
    show_mask();
    show_action(signo);
    restore_mask(&mask);
    restore_action(signo, &before);
    undo_stack_change(&change);
}

void show_signal_stack(void)
{
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0);
    say("signal stack flags", stack.ss_flags);
    /* The size of a small one is measured, and may include a frame of the profiler's. */
    say("signal stack is roomy", stack.ss_size == ROOMY_BYTES);
}

void with_unused_signal_stack(int bytes, body_fn body)
{
    struct stack_change change = change_stack(bytes, 0);
    body();
    show_signal_stack();
    undo_stack_change(&change);
}

static volatile bool bottomless = true;

__attribute__((noinline)) static int descend(const volatile char *above)
{
    volatile char frame[512];
    frame[0] = above[0];
    return bottomless ? descend(frame) + frame[0] : 0;
}

static void escape_overflow(int signo)
{
    work(1);
    siglongjmp(expected->out, 1);
}

static void overflow_and_recover(void)
{
    struct delivery delivery;
    expected = &delivery;
    if (sigsetjmp(delivery.out, 1) == 0)
        descend("");
    else
        say("caught a stack overflow", 1);
    expected = NULL;
}

void overflow_stack(void)
{
    struct stack_change change = change_stack(ROOMY_BYTES, 0);
    struct sigaction before = set_handler(SIGSEGV, escape_overflow, SA_ONSTACK);
    sigset_t mask = change_mask(SIG_UNBLOCK, SIGSEGV);
    if (change.made)
        overflow_and_recover();
    restore_mask(&mask);
    restore_action(SIGSEGV, &before);
    undo_stack_change(&change);
}

static void step_over(int signo, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    work(2);
#ifdef __x86_64__
    machine->gregs[REG_RIP] += 2;
    machine->gregs[REG_RAX] = EDITED_RESULT;
#else
    machine->pc += 4;
    machine->regs[0] = EDITED_RESULT;
#endif
}

static long run_illegal_instruction(void)
{
#ifdef __x86_64__
    long result = 0;
    __asm__ volatile("ud2" : "+a"(result) : : "memory");
#else
    register long result __asm__("x0") = 0;
    __asm__ volatile(".inst 0" : "+r"(result) : : "memory");
#endif
    return result;
}

void skip_illegal_instruction(void)
{
    struct sigaction action = {.sa_sigaction = step_over, .sa_flags = SA_SIGINFO}, before;
    CHECK(sigaction(SIGILL, &action, &before) == 0);
    sigset_t mask = change_mask(SIG_UNBLOCK, SIGILL);
    say("the handler left in a register", run_illegal_instruction());
    restore_mask(&mask);
    restore_action(SIGILL, &before);
}
