/* The rows that belong to the whole process. They come after those of its threads. */
#ifndef HPCPROF_RUNTIME_PROCESS_ROWS_H
#define HPCPROF_RUNTIME_PROCESS_ROWS_H

#include "src/runtime/core/snapshot.h"

void process_rows_add(struct snapshot *snapshot);

#endif
