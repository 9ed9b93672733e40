#include "src/runtime/core/reading.h"

#include <errno.h>

#include "src/runtime/core/thread.h"
#include "src/runtime/core/upcalls.h"

uint64_t reading_worthwhile_ticks;

void reading_take(struct thread *thread)
{
    int saved_errno = errno;
    thread_enter_profiler(thread);
    uint64_t cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    TELL_SOURCES(reading, thread, cpu_ns);
    upcalls.keep_history();
    thread_leave_profiler(thread);
    errno = saved_errno;
}
