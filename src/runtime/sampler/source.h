/* What interrupts a thread for a sample: a perf event, or where those are denied a CPU timer.
 * Neither fires while the thread sleeps, so neither breaks a system call. */
#ifndef HPCPROF_RUNTIME_SOURCE_H
#define HPCPROF_RUNTIME_SOURCE_H

#include <signal.h>
#include <sys/types.h>

#include "src/common/perf.h"

/* Ignored by default, not queued, and of no use to most programs. */
#define SAMPLE_SIGNAL SIGURG

struct source {
    enum { SOURCE_NONE, SOURCE_PERF, SOURCE_TIMER } kind;
    int handle;
    uint64_t perf_id;
    uint64_t period;
};

/* Both are for the calling thread, and leave the source off. */
bool source_open_perf(struct source *source, struct perf_event event, pid_t tid);
bool source_open_timer(struct source *source, uint64_t period_ns, pid_t tid);

void source_switch(const struct source *source, bool on);

/* Starts the period afresh. */
void source_set_period(struct source *source, uint64_t period);

/* False once the program has closed the descriptor. */
bool source_is_alive(const struct source *source);

/* How late a running source's sample may come through no doing of the program's. */
uint64_t source_delivery_ns(struct source *source);

void source_close(struct source *source);

bool source_sent(const siginfo_t *signal_info);

#endif
