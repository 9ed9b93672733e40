/* The operating system's events summed over all threads, seen by us or not, with pauses left out
 * exactly: any thread may read them, so the one that flips the switch does. */
#ifndef HPCPROF_RUNTIME_PROCESS_TOTALS_H
#define HPCPROF_RUNTIME_PROCESS_TOTALS_H

#include "src/runtime/base/os_events.h"

enum { TOTAL_BYTES_READ = OS_EVENTS, TOTAL_BYTES_WRITTEN, PROCESS_TOTALS };

/* Called under the switch's lock. */
void process_totals_flip(bool standing);

/* The edges of the measured span, where the clock stands. */
void process_totals_reset(void);
void process_totals_freeze(void);

void process_totals_forget_in_child(void);

void process_totals_read(uint64_t values[PROCESS_TOTALS]);

#endif
