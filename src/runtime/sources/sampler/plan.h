/* What the process samples on, and how often. The period starts short enough for a 10 ms program,
 * and widens with the CPU time collected. */
#ifndef HPCPROF_RUNTIME_PLAN_H
#define HPCPROF_RUNTIME_PLAN_H

#include "src/format/record.h"
#include "src/runtime/sources/sampler/trigger.h"

enum { FIRST_PERIOD_NS = 20000, STEADY_PERIOD_NS = 8000000 };

extern struct sampling_plan {
    enum sampling method;
    struct perf_event event;
    bool has_timer;       /* whose signal cannot interrupt a system call */
    bool is_untried;      /* whether perf events work has yet to be seen */
    uint64_t shortest_ns; /* that the host allows */
    uint64_t fixed_ns;    /* 0 if the period adapts */
    uint64_t sampled_ns;  /* over all threads, since the span began */
    uint64_t delivery_ns; /* the most that a sample's own interrupt should take */
} plan __attribute__((visibility("hidden")));

/* Settles on what the user asked for, or the nearest that the host can give, and says so. */
void plan_choose(void);

/* At the start of the measured span. */
void plan_restart(void);

uint64_t plan_period_ns(void);

/* False if the user has chosen the period. */
bool plan_adapts(void);

/* A period in the unit of the event. */
uint64_t plan_to_period(uint64_t ns);
uint64_t plan_to_ns(uint64_t period);

#endif
