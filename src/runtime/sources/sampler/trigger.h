/* A trigger interrupts a thread for a sample. It is a perf event, or a CPU timer, which is cheap to
 * start and stop but fires only on the kernel's tick. Neither fires while the thread sleeps, so
 * neither breaks a system call.
 *
 * A perf event is kept alive by a mapping and not by a descriptor, so the program can neither miss
 * nor close it, and no child inherits it. In return it cannot be changed, only replaced. */
#ifndef HPCPROF_RUNTIME_TRIGGER_H
#define HPCPROF_RUNTIME_TRIGGER_H

#include <signal.h>
#include <sys/types.h>

#include "src/common/perf.h"

/* Ignored by default, not queued, and of no use to most programs. */
#define SAMPLE_SIGNAL SIGURG

enum trigger_kind { TRIGGER_NONE, TRIGGER_PERF, TRIGGER_TIMER };

struct trigger {
    enum trigger_kind kind; /* what runs now */
    uint64_t period;
    void *mapping;
    bool has_timer;
    int timer;
};

/* These are for the calling thread, with all signals blocked. Each replaces what ran before, or
 * returns false and leaves it running. */
bool trigger_use_perf(struct trigger *trigger, struct perf_event event, pid_t tid);
bool trigger_use_timer(struct trigger *trigger, uint64_t period_ns, pid_t tid);

void trigger_stop(struct trigger *trigger);
void trigger_close(struct trigger *trigger);

/* TRIGGER_NONE if the signal is the program's. */
enum trigger_kind trigger_of_signal(const siginfo_t *signal_info);

/* Starts an event on any thread, and returns its mapping or NULL. With pages for them, the event
 * stores its samples there; without, it signals the thread. */
void *trigger_map_event(struct perf_event event, pid_t tid, size_t sample_pages);
void trigger_unmap_event(void *mapping, size_t sample_pages);

#endif
