#include "src/runtime/counters/process_totals.h"

#include "src/runtime/base/sharing.h"

static struct lock lock;
static uint64_t totals[OS_EVENTS], at_resume[OS_EVENTS];
static bool running, frozen;

static void add_open_interval(uint64_t values[OS_EVENTS])
{
    uint64_t now[OS_EVENTS];
    if (!running)
        return;
    os_events_read_process(now);
    for (int event = 0; event < OS_EVENTS; event++)
        values[event] += difference(now[event], at_resume[event]);
}

void process_totals_flip(bool standing)
{
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return;
    add_open_interval(totals);
    running = !standing && !PEEK(frozen);
    if (running)
        os_events_read_process(at_resume);
    lock_release(&lock);
}

void process_totals_reset(void)
{
    lock_take(&lock);
    memset(totals, 0, sizeof totals);
    lock_release(&lock);
}

void process_totals_freeze(void)
{
    POKE(frozen, true);
}

void process_totals_read(uint64_t values[OS_EVENTS])
{
    memset(values, 0, sizeof totals);
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return;
    memcpy(values, totals, sizeof totals);
    add_open_interval(values);
    lock_release(&lock);
}
