/* A thread's call tree as rows. Any thread may call these. */
#ifndef HPCPROF_RUNTIME_SAMPLE_ROWS_H
#define HPCPROF_RUNTIME_SAMPLE_ROWS_H

#include "src/runtime/core/thread_part.h"

void sample_rows_add(const struct thread_part *part);

/* The collected CPU time since the thread's mark, which no row of its tree holds yet. */
uint64_t sample_rows_pending_ns(const struct thread *thread);

#endif
