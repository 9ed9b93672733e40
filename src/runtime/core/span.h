/* The measured span: from the return of MPI_Init to the call of MPI_Finalize, or else the whole
 * process. Named regions outside it keep their time; `(all)` is the span alone. */
#ifndef HPCPROF_RUNTIME_SPAN_H
#define HPCPROF_RUNTIME_SPAN_H

#include "src/runtime/core/regions.h"

/* Both are called while the clock stands. A second begin starts afresh; a second end is ignored. */
void span_begin(struct thread *main_thread, bool is_first);
void span_end(struct thread *main_thread);

bool span_has_ended(void);
void span_forget_in_child(void);

/* Since the launch. */
uint64_t span_start_ns(void);

/* Its length so far in ticks, pauses included. */
uint64_t span_elapsed(void);

struct span_ticks {
    uint64_t collected, outside_regions;
};

struct span_ticks span_collected(const struct thread *main_thread);

#endif
