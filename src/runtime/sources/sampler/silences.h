/* Charges CPU time that has brought no sample, at the moments after which nobody could tell whose
 * it was. All is for the calling thread. */
#ifndef HPCPROF_RUNTIME_SILENCES_H
#define HPCPROF_RUNTIME_SILENCES_H

#include "src/common/base.h"

struct thread;

/* At a reading, before the open region changes. Samples must be held off. */
void silences_settle(struct thread *thread, uint64_t cpu_ns);

/* At the end of an MPI call in which a sample became overdue. */
void silences_settle_call(struct thread *thread, uint64_t call_ticks);

/* Charges what is left, and stops the signals. */
void silences_stop_trigger(struct thread *thread);

#endif
