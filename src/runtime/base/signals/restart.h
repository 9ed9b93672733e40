/* Keeps a sample from turning into EINTR. A signal with no handler, such as a child's SIGCHLD,
 * wakes a sleeping thread, which returns to user mode for one instruction and restarts its sleep.
 * If a sample lands on that instruction, our handler's return makes the kernel forget the sleep. */
#ifndef HPCPROF_RUNTIME_RESTART_H
#define HPCPROF_RUNTIME_RESTART_H

#include <ucontext.h>

/* For the end of a signal handler. If the thread was about to restart a sleep, sleeps the rest of
 * it now, and leaves the result in the context. */
void restart_finish_sleep(ucontext_t *context, int handled_signal);

#endif
