/* Lets us see signals while the program keeps its own view of them: it sets and reads their
 * actions as it would alone, and its handlers run as they would. */
#ifndef HPCPROF_RUNTIME_SIGNALS_H
#define HPCPROF_RUNTIME_SIGNALS_H

#include <signal.h>

#include "src/common/base.h"

struct thread;

/* `ours` sees each such signal first and returns whether it was meant for us. For one signal. */
void signals_intercept(int number, bool (*ours)(int number, siginfo_t *info, void *context));

/* `last_words` runs when a signal is about to end the process by its default action. */
void signals_watch_fatal(void (*last_words)(int number));

/* Gives the calling thread a stack for handlers, unless it has one: its own may be nearly full. */
void signals_attach(struct thread *thread);
void signals_detach(struct thread *thread);

bool signals_is_blocked(int number);

/* pthread_sigmask for our own use. */
void signals_set_mask(const sigset_t *mask, sigset_t *old);

#endif
