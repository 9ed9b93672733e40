#include "src/runtime/core/process_totals.h"

#include <errno.h>

#include "src/common/files.h"
#include "src/runtime/base/aside.h"
#include "src/runtime/base/descriptors.h"

static struct {
    struct lock lock;
    uint64_t closed[PROCESS_TOTALS];    /* over the intervals of collection that have ended */
    uint64_t at_resume[PROCESS_TOTALS]; /* the raw values when the open one began */
    bool is_running;                    /* an interval is open */
    bool is_frozen;                     /* the span has ended, so no other will open */
} totals;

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
    if (!totals.is_running)
        return;
    read_all(now);
    for (int event = 0; event < PROCESS_TOTALS; event++)
        values[event] += difference(now[event], totals.at_resume[event]);
}

void process_totals_flip(bool standing)
{
    if (!lock_take_within(&totals.lock, NS_PER_SECOND))
        return;
    add_open_interval(totals.closed);
    totals.is_running = !standing && !PEEK(totals.is_frozen);
    if (totals.is_running)
        read_all(totals.at_resume);
    lock_release(&totals.lock);
}

void process_totals_reset(void)
{
    lock_take(&totals.lock);
    memset(totals.closed, 0, sizeof totals.closed);
    lock_release(&totals.lock);
}

void process_totals_forget_in_child(void)
{
    totals.is_running = totals.is_frozen = false;
    file_traffic_forget();
}

void process_totals_freeze(void)
{
    POKE(totals.is_frozen, true);
}

void process_totals_read(uint64_t values[PROCESS_TOTALS])
{
    memset(values, 0, sizeof totals.closed);
    if (!lock_take_within(&totals.lock, NS_PER_SECOND))
        return;
    memcpy(values, totals.closed, sizeof totals.closed);
    add_open_interval(values);
    lock_release(&totals.lock);
}
