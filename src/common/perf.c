#include "src/common/perf.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "src/common/files.h"

const struct perf_event perf_task_clock = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 0,
                                           1000000};
const struct perf_event perf_cycles = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0, 1000000};

int perf_open(struct perf_event event, pid_t tid)
{
    struct perf_event_attr attributes = {
        .type = (uint32_t)event.type,
        .size = sizeof attributes,
        .config = event.config,
        .config1 = event.config1,
        .sample_period = event.period,
        .sample_type = PERF_SAMPLE_IP,
        .wakeup_events = 1,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

uint64_t perf_shortest_period_ns(void)
{
    enum { TASK_CLOCK_FLOOR_NS = 10000 };
    char text[32];
    file_read_text("/proc/sys/kernel/perf_event_max_sample_rate", text, sizeof text);
    uint64_t rate = strtoull(text, NULL, 10);
    return LARGER(rate ? NS_PER_SECOND / rate : 0, TASK_CLOCK_FLOOR_NS);
}

bool perf_timer_is_safe(void)
{
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    char *rest;
    unsigned long version = strtoul(system.release, &rest, 10) * 100;
    version += *rest ? strtoul(rest + 1, NULL, 10) : 0;
    return version >= (strcmp(system.machine, "x86_64") == 0 ? 510 : 516);
}
