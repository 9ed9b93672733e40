/* A signal for the process goes to its main thread unless that blocks it, and programs count on
 * this: they jump out of the handler, or wait to be interrupted. If our code blocked such a signal
 * while it ran, the kernel would hand it to another thread.
 *
 * So the program's plain handlers get a relay, and our code leaves their signals unblocked. When
 * the relay finds that it has interrupted us, it sends the signal again, to arrive once we are
 * done. */
#ifndef HPCPROF_RUNTIME_RELAY_H
#define HPCPROF_RUNTIME_RELAY_H

#include <signal.h>

#include "src/common/base.h"

bool relay_suits(int number, const struct sigaction *action);

/* The kernel's handler for those. `programs` holds the program's action for each signal. */
void relay_start(const struct sigaction *programs);
void relay(int number, siginfo_t *info, void *context);

#endif
