#include "src/runtime/base/os_events.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "src/common/files.h"

/* getrusage's own CPU time moves only with the scheduler's tick. */
static void read_usage(int who, uint64_t cpu_ns, uint64_t values[OS_EVENTS])
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    values[EVENT_CPU_TIME] = values[EVENT_WORKING_TIME] = cpu_ns;
    values[EVENT_PAGE_FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    values[EVENT_CONTEXT_SWITCHES] = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
}

void os_events_read_self(uint64_t cpu_ns, uint64_t values[OS_EVENTS])
{
    read_usage(RUSAGE_THREAD, cpu_ns, values);
}

void os_events_read_process(uint64_t values[OS_EVENTS])
{
    read_usage(RUSAGE_SELF, read_clock_ns(CLOCK_PROCESS_CPUTIME_ID), values);
}

/* The kernel's encoding of a thread's clocks, as pthread_getcpuclockid makes it; 0 is the caller.
 */
enum thread_clock { TICKS_IN_ALL = 4, TICKS_IN_USER_MODE = 5, SCHEDULED_TIME = 6 };

static uint64_t read_thread_clock(pid_t tid, enum thread_clock clock)
{
    enum { CLOCK_KIND_BITS = 3 };
    return read_clock_ns((clockid_t)(~(unsigned)tid << CLOCK_KIND_BITS | clock));
}

uint64_t os_events_cpu_ns_of(pid_t tid)
{
    return read_thread_clock(tid, SCHEDULED_TIME);
}

uint64_t os_events_children_cpu_ns(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_SECOND +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * NS_PER_MICROSECOND;
}

struct os_tick_times os_events_tick_times(void)
{
    uint64_t user_ns = read_thread_clock(0, TICKS_IN_USER_MODE);
    return (struct os_tick_times){user_ns, difference(read_thread_clock(0, TICKS_IN_ALL), user_ns)};
}

uint64_t os_status_field(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* Numbered as in proc(5); the name, field 2, may itself hold spaces. */
static uint64_t stat_field(const char *stat, int number)
{
    const char *at = strrchr(stat, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

bool os_events_read_thread(pid_t tid, uint64_t values[OS_EVENTS])
{
    enum { MINOR_FAULTS = 10, MAJOR_FAULTS = 12 };
    char path[PATH_MAX], text[4096];
    path_format(path, "/proc/self/task/%d/stat", tid);
    if (!file_read_text(path, text, sizeof text))
        return false;
    values[EVENT_PAGE_FAULTS] = stat_field(text, MINOR_FAULTS) + stat_field(text, MAJOR_FAULTS);
    path_format(path, "/proc/self/task/%d/status", tid);
    file_read_text(path, text, sizeof text);
    values[EVENT_CONTEXT_SWITCHES] = os_status_field(text, "\nvoluntary_ctxt_switches:") +
                                     os_status_field(text, "\nnonvoluntary_ctxt_switches:");
    values[EVENT_CPU_TIME] = values[EVENT_WORKING_TIME] = os_events_cpu_ns_of(tid);
    return true;
}
