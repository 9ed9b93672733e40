/* A reading brings a thread's accounts up to date: its CPU time is read once, and each source
 * settles what has happened since the last reading. It takes about a microsecond, so it is taken
 * only at edges that deserve it: a pause, a record, a long region, a long wait. */
#ifndef HPCPROF_RUNTIME_READING_H
#define HPCPROF_RUNTIME_READING_H

#include "src/common/base.h"

struct thread;

/* An interval this long is always worth a reading at each end. The source that makes readings dear
 * measures what they cost, and sets it. */
extern uint64_t reading_worthwhile_ticks __attribute__((visibility("hidden")));

/* For the calling thread. Keeps errno. */
void reading_take(struct thread *thread);

#endif
