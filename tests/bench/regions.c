/* The cost of an ITT task's begin and end. */
#include <ittnotify.h>

#include "batch.h"
#include "src/runtime/base/clock.h"

static __itt_domain *domain;
static __itt_string_handle *name;

static void task(void)
{
    __itt_task_begin(domain, __itt_null, __itt_null, name);
    __itt_task_end(domain);
}

static void read_clock_twice(void)
{
    static volatile uint64_t ticks;
    uint64_t start = clock_cycles();
    ticks += clock_cycles() - start;
}

int main(void)
{
    domain = __itt_domain_create("bench");
    name = __itt_string_handle_create("task");
    /* Long batches, so that each includes its share of counter reads. */
    REPORT("task", task, 50000, 1);
    __itt_pause();
    REPORT("paused-task", task, 50000, 1);
    REPORT("two-reads", read_clock_twice, 50000, 1);
    return 0;
}
