/* Runs any number of views over a run, reading each record once. */
#ifndef HPCPROF_REPORTS_ANALYSIS_H
#define HPCPROF_REPORTS_ANALYSIS_H

#include "reports/fold/selection.h"

/* One table to be made. All of an analysis share its selection, but not their breakdown. */
struct request {
    const struct view *view;
    int by;
    bool per_rank, per_thread;
    struct table table; /* the result */
};

struct analysis {
    struct run *run;
    const struct query *query;
    struct request *requests;
    size_t request_count;

    /* If set, it sees every sound record of the run, selected or not, with all its sections. */
    void (*visit)(void *context, const struct source *source, struct profile *profile);
    void *context;

    struct notes notes; /* those that concern every table; they also lead the first one's */
};

/* Ends hpcreport if the selection matches nothing, or nothing is readable. */
void analysis_run(struct analysis *analysis);
void analysis_free(struct analysis *analysis);

#endif
