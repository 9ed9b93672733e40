#include "src/runtime/core/process_totals.h"

#include <errno.h>

#include "src/common/files.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"

static struct lock lock;
static uint64_t totals[PROCESS_TOTALS], at_resume[PROCESS_TOTALS];
static bool running, frozen;

static void read_traffic(void *argument)
{
    uint64_t *values = argument;
    char text[256];
    struct file_traffic ours = file_traffic();
    errno = 0;
    file_read_text("/proc/self/io", text, sizeof text);
    values[TOTAL_BYTES_READ] = difference(os_status_field(text, "rchar:"), ours.read);
    values[TOTAL_BYTES_WRITTEN] = difference(os_status_field(text, "wchar:"), ours.written);
}

static void read_traffic_apart(void *values)
{
    descriptors_run_apart(read_traffic, values);
}

static void read_all(uint64_t values[PROCESS_TOTALS])
{
    int saved_errno = errno;
    read_traffic(values);
    if (errno == EMFILE)
        aside_run(read_traffic_apart, values);
    errno = saved_errno;
    os_events_read_process(values);
}

static void add_open_interval(uint64_t values[PROCESS_TOTALS])
{
    uint64_t now[PROCESS_TOTALS];
    if (!running)
        return;
    read_all(now);
    for (int event = 0; event < PROCESS_TOTALS; event++)
        values[event] += difference(now[event], at_resume[event]);
}

void process_totals_flip(bool standing)
{
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return;
    add_open_interval(totals);
    running = !standing && !PEEK(frozen);
    if (running)
        read_all(at_resume);
    lock_release(&lock);
}

void process_totals_reset(void)
{
    lock_take(&lock);
    memset(totals, 0, sizeof totals);
    lock_release(&lock);
}

void process_totals_forget_in_child(void)
{
    running = frozen = false;
    file_traffic_forget();
}

void process_totals_freeze(void)
{
    POKE(frozen, true);
}

void process_totals_read(uint64_t values[PROCESS_TOTALS])
{
    memset(values, 0, sizeof totals);
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return;
    memcpy(values, totals, sizeof totals);
    add_open_interval(values);
    lock_release(&lock);
}
