#include "src/runtime/sources/sampler/trigger.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "src/common/files.h"
#include "src/runtime/base/descriptors.h"
#include "src/runtime/base/kernel.h"
#include "src/runtime/core/threads.h"

enum { TIMER_COOKIE = 0x68706370 };

struct request {
    struct perf_event event;
    pid_t tid;
    size_t sample_pages;
    void *mapping;
};

static long mapping_size(size_t sample_pages)
{
    return (long)((1 + sample_pages) * getauxval(AT_PAGESZ));
}

static bool send_signals_to(int descriptor, pid_t tid)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    return kernel_call(SYS_fcntl, descriptor, F_SETOWN_EX, (long)&owner) == 0 &&
           kernel_call(SYS_fcntl, descriptor, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           kernel_call(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0;
}

static void open_and_map(void *argument)
{
    struct request *request = argument;
    int descriptor = perf_open(request->event, request->tid);
    if (descriptor < 0)
        return;
    long mapping = kernel_call6(SYS_mmap, 0, mapping_size(request->sample_pages),
                                PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (mapping > 0 && (request->sample_pages || send_signals_to(descriptor, request->tid)) &&
        kernel_call(SYS_ioctl, descriptor, PERF_EVENT_IOC_ENABLE, 0) == 0)
        request->mapping = (void *)mapping;
    else if (mapping > 0)
        trigger_unmap_event((void *)mapping, request->sample_pages);
    file_close(descriptor);
}

/* A lone thread, with signals blocked, can borrow a descriptor unnoticed. */
void *trigger_map_event(struct perf_event event, pid_t tid, size_t sample_pages)
{
    struct request request = {event, tid, sample_pages, NULL};
    if (threads_may_be_several() || !descriptors_have_room())
        descriptors_run_apart(open_and_map, &request);
    else
        open_and_map(&request);
    return request.mapping;
}

void trigger_unmap_event(void *mapping, size_t sample_pages)
{
    kernel_call(SYS_munmap, (long)mapping, mapping_size(sample_pages), 0);
}

static void set_timer(const struct trigger *trigger, uint64_t ns)
{
    struct timespec period = timespec_of(ns);
    kernel_call6(SYS_timer_settime, trigger->timer, 0, (long)&(struct itimerspec){period, period},
                 0, 0, 0);
}

void trigger_stop(struct trigger *trigger)
{
    if (trigger->kind == TRIGGER_PERF)
        trigger_unmap_event(trigger->mapping, 0);
    else if (trigger->kind == TRIGGER_TIMER)
        set_timer(trigger, 0);
    trigger->kind = TRIGGER_NONE;
}

bool trigger_use_perf(struct trigger *trigger, struct perf_event event, pid_t tid)
{
    void *mapping = trigger_map_event(event, tid, 0);
    if (!mapping)
        return false;
    trigger_stop(trigger);
    trigger->kind = TRIGGER_PERF;
    trigger->mapping = mapping;
    trigger->period = event.period;
    return true;
}

bool trigger_use_timer(struct trigger *trigger, uint64_t period_ns, pid_t tid)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_int = TIMER_COOKIE};
    event._sigev_un._tid = tid;
    if (!trigger->has_timer)
        trigger->has_timer = kernel_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, (long)&event,
                                         (long)&trigger->timer) == 0;
    if (!trigger->has_timer || (trigger->kind == TRIGGER_TIMER && trigger->period == period_ns))
        return trigger->has_timer;
    trigger_stop(trigger);
    set_timer(trigger, period_ns);
    trigger->kind = TRIGGER_TIMER;
    trigger->period = period_ns;
    return true;
}

void trigger_close(struct trigger *trigger)
{
    trigger_stop(trigger);
    if (trigger->has_timer)
        kernel_call(SYS_timer_delete, trigger->timer, 0, 0);
    trigger->has_timer = false;
}

/* A socket's urgent data comes with SI_KERNEL, and a kill with a code of its own. */
enum trigger_kind trigger_of_signal(const siginfo_t *signal_info)
{
    if (signal_info->si_code >= POLL_IN && signal_info->si_code <= POLL_HUP)
        return TRIGGER_PERF;
    return signal_info->si_code == SI_TIMER && signal_info->si_value.sival_int == TIMER_COOKIE
               ? TRIGGER_TIMER
               : TRIGGER_NONE;
}
