#include "src/runtime/base/signals/restart.h"

#include "src/runtime/base/kernel.h"

/* Where a system call has its number before it runs, and its result afterwards. */
#if defined(__x86_64__)
#define CALL_NUMBER(context) ((context)->uc_mcontext.gregs[REG_RAX])
#define CALL_RESULT(context) ((context)->uc_mcontext.gregs[REG_RAX])
#define NEXT_INSTRUCTION(context) ((context)->uc_mcontext.gregs[REG_RIP])
static const unsigned char system_call[] = {0x0f, 0x05};
#elif defined(__aarch64__)
#define CALL_NUMBER(context) ((context)->uc_mcontext.regs[8])
#define CALL_RESULT(context) ((context)->uc_mcontext.regs[0])
#define NEXT_INSTRUCTION(context) ((context)->uc_mcontext.pc)
static const unsigned char system_call[] = {0x01, 0x00, 0x00, 0xd4};
#endif

void restart_finish_sleep(ucontext_t *context, int handled_signal)
{
#ifdef CALL_NUMBER
    if (CALL_NUMBER(context) != SYS_restart_syscall)
        return;
    /* Byte by byte, since a shorter instruction may be the last of its page. */
    for (size_t i = 0; i < sizeof system_call; i++)
        if (((const unsigned char *)NEXT_INSTRUCTION(context))[i] != system_call[i])
            return;
    kernel_set_mask(kernel_mask_of(&context->uc_sigmask) | SIGNAL_BIT(handled_signal));
    CALL_RESULT(context) = kernel_call(SYS_restart_syscall, 0, 0, 0);
    NEXT_INSTRUCTION(context) += sizeof system_call;
#endif
}
