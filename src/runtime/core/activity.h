/* Whether a thread is working or waiting. It feeds the concurrency histogram, and keeps spinning
 * out of the CPU's counters. Waits may nest. */
#ifndef HPCPROF_RUNTIME_ACTIVITY_H
#define HPCPROF_RUNTIME_ACTIVITY_H

#include "src/runtime/core/snapshot.h"

struct thread;

/* Whether anything listens, so that waits are worth reporting. */
bool activity_is_watched(void);

void activity_thread_starts(struct thread *thread);
void activity_thread_ends(struct thread *thread);

void activity_wait_begins(struct thread *thread);
void activity_wait_ends(struct thread *thread);

/* The edges of the measured span. */
void activity_restart(void);
void activity_freeze(void);

void activity_forget_in_child(void);

void activity_add_rows(struct snapshot *snapshot);

#endif
