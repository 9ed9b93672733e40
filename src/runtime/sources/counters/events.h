/* Which events this process counts: the operating system's first, then PAPI's. */
#ifndef HPCPROF_RUNTIME_EVENTS_H
#define HPCPROF_RUNTIME_EVENTS_H

#include "src/common/papi_library.h"
#include "src/runtime/base/os_events.h"
#include "src/runtime/base/sharing.h"

enum { EVENTS_MAX = OS_EVENTS + PAPI_EVENTS_MAX, COMPONENTS_MAX = 4 };

#define EVENT_BIT(event) (UINT64_C(1) << (event))

struct event {
    char name[PAPI_NAME_MAX];
    const char *missing_because; /* NULL if it is counted */
    int code, component;
    bool awaits_registration; /* a software-defined event that the program has yet to declare */
};

extern struct events {
    size_t count;
    uint64_t of_work; /* a bit for each event that is not to count spinning: the CPU's own */
    bool are_multiplexed;
    bool papi_is_given_up;
    const char *papi_problem; /* why it could not be started, or NULL */
    struct event list[EVENTS_MAX];
} events __attribute__((visibility("hidden")));

/* A thread's handles on the events. PAPI needs a set for each of its components. */
struct event_sets {
    size_t count;
    struct event_set {
        int handle, component;
        uint8_t size, events[PAPI_EVENTS_MAX];
    } list[COMPONENTS_MAX];
    uint64_t unread; /* a bit for each event that this thread cannot count */
};

/* Chooses the events, and says which of those asked for this host lacks. */
void events_choose(void);

/* Starts and stops the chosen events, and leaves in `reasons` why any would not run. */
void events_try(const char *reasons[EVENTS_MAX]);

/* Leaves PAPI to a program that has loaded it since the start. `sets` are the caller's or NULL.
 */
void events_give_up_papi(struct event_sets *sets);

void events_forget_in_child(void);

/* Whether it gets rows: the working time is only of use beside the CPU's events. */
static inline bool event_is_shown(size_t event)
{
    return event != EVENT_WORKING_TIME || events.of_work;
}

/* NULL if the event has been counted. */
const char *event_why_missing(size_t event);

/* These are for the calling thread's own sets. Values count from an arbitrary start; those of
 * unread events are left as they were. `cpu_ns` is the thread's CPU time, read just now. */
void events_open(struct event_sets *sets);
void events_read(struct event_sets *sets, uint64_t cpu_ns, uint64_t values[EVENTS_MAX]);
void events_close(struct event_sets *sets);

#endif
