/* The kernel's perf events, as the sampler uses them. */
#ifndef HPCPROF_COMMON_PERF_H
#define HPCPROF_COMMON_PERF_H

#include <sys/types.h>

#include "src/common/base.h"

struct perf_event {
    uint64_t type, config, config1;
    uint64_t period;
};

extern const struct perf_event perf_task_clock, perf_cycles;

/* Opens the event, disabled, for a thread in user mode; 0 is the caller. A descriptor, or -1 and
 * errno. */
int perf_open(struct perf_event event, pid_t tid);

/* The shortest period of the task clock that the kernel will not throttle. */
uint64_t perf_shortest_period_ns(void);

/* Whether a thread's CPU timer signals only on the way back to user mode. On older kernels its
 * signal can interrupt a system call. */
bool perf_timer_is_safe(void);

#endif
