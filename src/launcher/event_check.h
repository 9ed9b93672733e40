/* Checks the names in --events before the program starts. */
#ifndef HPCPROF_LAUNCHER_EVENT_CHECK_H
#define HPCPROF_LAUNCHER_EVENT_CHECK_H

/* Returns the list as PAPI spells it, or refuses with the nearest names. */
const char *event_check(const char *list);

#endif
