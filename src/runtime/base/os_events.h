/* The events that need no PAPI. Values count from the thread's or the process's start. */
#ifndef HPCPROF_RUNTIME_OS_EVENTS_H
#define HPCPROF_RUNTIME_OS_EVENTS_H

#include <sys/types.h>

#include "src/common/base.h"

enum { EVENT_CPU_TIME, EVENT_PAGE_FAULTS, EVENT_CONTEXT_SWITCHES, EVENT_WORKING_TIME, OS_EVENTS };

/* `cpu_ns` is the calling thread's CPU time, read just now. */
void os_events_read_self(uint64_t cpu_ns, uint64_t values[OS_EVENTS]);
void os_events_read_process(uint64_t values[OS_EVENTS]);

/* For another thread of this process; slow. False if it is gone. */
bool os_events_read_thread(pid_t tid, uint64_t values[OS_EVENTS]);
uint64_t os_events_cpu_ns_of(pid_t tid);

/* Of the children that have been waited for, and theirs. */
uint64_t os_events_children_cpu_ns(void);

/* The calling thread's time as the scheduler's ticks have found it. */
struct os_tick_times {
    uint64_t user_ns, system_ns;
};

struct os_tick_times os_events_tick_times(void);

/* The number after `label` in the text of a /proc status file, or 0. */
uint64_t os_status_field(const char *status, const char *label);

#endif
