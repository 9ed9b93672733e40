#include "src/runtime/sampler/source.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/sharing.h"

enum { TIMER_COOKIE = 0x68706370 };

/* A thread that resumes the rank switches on the others' sources. */
static void publish(struct source *source, struct source opened)
{
    source->perf_id = opened.perf_id;
    POKE(source->handle, opened.handle);
    POKE(source->period, opened.period);
    PUBLISH(source->kind, opened.kind);
}

bool source_open_perf(struct source *source, struct perf_event event, pid_t tid)
{
    int descriptor = perf_open(event);
    if (descriptor < 0 || (descriptor = descriptors_move_aside(descriptor)) < 0)
        return false;
    uint64_t id;
    if (fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) != 0 ||
        fcntl(descriptor, F_SETSIG, SAMPLE_SIGNAL) != 0 ||
        fcntl(descriptor, F_SETFL, O_ASYNC) != 0 ||
        ioctl(descriptor, PERF_EVENT_IOC_ID, &id) != 0) {
        close(descriptor);
        return false;
    }
    publish(source, (struct source){SOURCE_PERF, descriptor, id, event.period});
    return true;
}

/* By system call, since older C libraries keep timers in a library of their own. */
bool source_open_timer(struct source *source, uint64_t period_ns, pid_t tid)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_int = TIMER_COOKIE};
    event._sigev_un._tid = tid;
    int timer;
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return false;
    publish(source, (struct source){SOURCE_TIMER, timer, 0, period_ns});
    return true;
}

bool source_is_alive(const struct source *source)
{
    uint64_t id = 0;
    return source->kind == SOURCE_TIMER ||
           (source->kind == SOURCE_PERF && ioctl(source->handle, PERF_EVENT_IOC_ID, &id) == 0 &&
            id == source->perf_id);
}

void source_switch(const struct source *source, bool on)
{
    int kind = (int)ACQUIRE(source->kind), handle = PEEK(source->handle);
    uint64_t ns = on ? PEEK(source->period) : 0;
    struct timespec period = {(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
    if (kind == SOURCE_TIMER)
        syscall(SYS_timer_settime, handle, 0, &(struct itimerspec){period, period}, NULL);
    else if (kind == SOURCE_PERF)
        ioctl(handle, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void source_set_period(struct source *source, uint64_t period)
{
    if (source->kind == SOURCE_PERF && ioctl(source->handle, PERF_EVENT_IOC_PERIOD, &period) == 0)
        POKE(source->period, period);
}

/* An interrupt costs a few times what arming its timer does: microseconds on hardware, but more
 * than the first period under a hypervisor. */
uint64_t source_delivery_ns(struct source *source)
{
    enum { TRIES = 3, ARMINGS_PER_SAMPLE = 4, MOST_NS = 100000 };
    uint64_t least = MOST_NS;
    for (int i = 0; i < TRIES; i++) {
        uint64_t start = read_clock_ns(CLOCK_MONOTONIC);
        source_set_period(source, source->period);
        uint64_t taken = read_clock_ns(CLOCK_MONOTONIC) - start;
        least = SMALLER(least, ARMINGS_PER_SAMPLE * taken);
    }
    return least;
}

void source_close(struct source *source)
{
    if (source->kind == SOURCE_TIMER)
        syscall(SYS_timer_delete, source->handle);
    else if (source_is_alive(source))
        close(source->handle);
    POKE(source->kind, SOURCE_NONE);
}

/* A socket's urgent data comes with SI_KERNEL, and a kill with a code of its own. */
bool source_sent(const siginfo_t *signal_info)
{
    return (signal_info->si_code >= POLL_IN && signal_info->si_code <= POLL_HUP) ||
           (signal_info->si_code == SI_TIMER && signal_info->si_value.sival_int == TIMER_COOKIE);
}
