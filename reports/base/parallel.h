/* Spreads numbered items over this machine's cores, with a progress bar on a terminal. */
#ifndef HPCPROF_REPORTS_PARALLEL_H
#define HPCPROF_REPORTS_PARALLEL_H

#include "src/common/base.h"

struct parallel {
    const char *activity; /* as in "reading" */
    size_t first, end;    /* of the items */
    size_t next;
    uint64_t started_ns, drawn_ns;
};

enum { WORKERS_MAX = 32 };

/* How many workers that many items deserve. */
size_t parallel_workers(size_t items);

/* Runs `work` on each of `count` workers, `size` bytes apart, and waits for them all. */
void parallel_run(struct parallel *parallel, void *(*work)(void *worker), void *workers,
                  size_t size, size_t count);

/* For a worker: its next few items, [*first, *end). False when there are none left. */
bool parallel_take(struct parallel *parallel, size_t *first, size_t *end);

#endif
