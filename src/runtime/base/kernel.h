/* System calls that pass no wrapper: not ours, not an MPI library's memory hooks, and not a
 * sanitizer's. They leave errno alone, and return minus the error. */
#ifndef HPCPROF_RUNTIME_KERNEL_H
#define HPCPROF_RUNTIME_KERNEL_H

#include <signal.h>
#include <sys/syscall.h>

#include "src/common/base.h"

HOT_INLINE long kernel_call6(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
                     x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
#endif
}

HOT_INLINE long kernel_call(long number, long a, long b, long c)
{
    return kernel_call6(number, a, b, c, 0, 0, 0);
}

static inline pid_t kernel_thread_id(void)
{
    return (pid_t)kernel_call(SYS_gettid, 0, 0, 0);
}

/* With the details as they are, which only a thread itself may send. */
static inline void kernel_send_to_self(int number, siginfo_t *info)
{
    kernel_call6(SYS_rt_tgsigqueueinfo, kernel_call(SYS_getpid, 0, 0, 0), kernel_thread_id(),
                 number, (long)info, 0, 0);
}

/* A signal mask as the kernel has it. Unlike sigfillset's, the full one includes the signal by
 * which the C library cancels a thread. */
typedef uint64_t kernel_mask;

#define ALL_SIGNALS UINT64_MAX
#define SIGNAL_BIT(number) (UINT64_C(1) << (((number)-1) & 63))

static inline kernel_mask kernel_mask_of(const sigset_t *set)
{
    return set->__val[0];
}

/* Unlike sigaddset, this can name the C library's own signals. */
static inline void kernel_mask_store(sigset_t *set, kernel_mask mask)
{
    set->__val[0] = mask;
}

/* Both return the mask as it was. */
HOT_INLINE kernel_mask kernel_change_mask(int how, kernel_mask mask)
{
    kernel_mask before = 0;
    kernel_call6(SYS_rt_sigprocmask, how, (long)&mask, (long)&before, sizeof mask, 0, 0);
    return before;
}

HOT_INLINE kernel_mask kernel_set_mask(kernel_mask mask)
{
    return kernel_change_mask(SIG_SETMASK, mask);
}

HOT_INLINE kernel_mask kernel_current_mask(void)
{
    return kernel_change_mask(SIG_BLOCK, 0);
}

/* False if none is pending for this thread or its process. */
static inline bool kernel_take_pending(int number, siginfo_t *info)
{
    kernel_mask only = SIGNAL_BIT(number);
    return kernel_call6(SYS_rt_sigtimedwait, (long)&only, (long)info,
                        (long)&(struct timespec){0, 0}, sizeof only, 0, 0) >= 0;
}

#endif
