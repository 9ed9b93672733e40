/* What happens when a trigger fires. */
#ifndef HPCPROF_RUNTIME_HANDLER_H
#define HPCPROF_RUNTIME_HANDLER_H

#include <signal.h>

#include "src/common/base.h"

/* False if the signal is not the sampler's. */
bool handler_take_signal(siginfo_t *info, ucontext_t *context);

#endif
