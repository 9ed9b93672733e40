/* Checks the names in --events and --sample-event before the program starts. */
#ifndef HPCPROF_LAUNCHER_EVENT_CHECK_H
#define HPCPROF_LAUNCHER_EVENT_CHECK_H

#include "src/common/perf.h"

/* Returns the list as PAPI spells it, or refuses with the nearest names. */
const char *event_check(const char *list);

/* Turns --sample-event into the kernel's numbers, or refuses likewise. */
struct perf_event event_check_for_sampling(const char *name_and_period);

#endif
