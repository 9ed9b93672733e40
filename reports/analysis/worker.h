/* One thread's part of an analysis: a fold for each request. */
#ifndef HPCPROF_REPORTS_WORKER_H
#define HPCPROF_REPORTS_WORKER_H

#include "reports/analysis/analysis.h"
#include "reports/base/parallel.h"
#include "src/common/text.h"

struct worker {
    struct analysis *analysis;
    const struct selection *selection;
    struct parallel *parallel;
    struct fold *folds; /* in the order of the requests */
    bool found_region;
    struct suggestions nearest_regions;
};

void worker_init(struct worker *worker, struct analysis *analysis,
                 const struct selection *selection, struct parallel *parallel);
void worker_free(struct worker *worker);

/* Folds the records that it takes from `parallel`: the run's entries, then its extras. */
void *worker_run(void *worker);

void worker_merge(struct worker *into, const struct worker *from);

/* Brings all members' folds, symbols and damage reports to the first member's worker. */
void worker_gather(struct worker *worker);

#endif
