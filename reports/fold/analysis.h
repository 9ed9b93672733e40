/* Runs any number of views over a run, reading each record once, on all cores and all members of
 * the team. */
#ifndef HPCPROF_REPORTS_ANALYSIS_H
#define HPCPROF_REPORTS_ANALYSIS_H

#include "reports/fold/selection.h"

/* One table to be made. All of an analysis share its selection, but not their breakdown. */
struct request {
    struct view_choice choice;
    struct table table;
};

struct analysis {
    struct run *run;
    const struct query *query;

    /* If set, it sees every sound record of the run, selected or not, with all its sections, on any
     * thread. `profile` is NULL for a record that is not a process's. */
    void (*visit)(void *context, struct entry *entry, const struct source *source,
                  struct profile *profile);
    void *context;

    ARRAY_OF(struct request *) requests; /* a view's parts come before it */
    struct notes notes;                  /* those that concern every table */
    bool found_region;
    bool tolerates_no_region;
};

/* Returns the table that analysis_run() will fill. Asking twice gives the same one. */
struct table *analysis_ask(struct analysis *analysis, struct view_choice choice);

/* Ends hpcreport if the selection matches nothing, or nothing is readable. It disbands the team. */
void analysis_run(struct analysis *analysis);
void analysis_free(struct analysis *analysis);

/* The longest rank's collected time, within the query's region if it has one; null if that is
 * absent. It needs the summary and the regions. */
struct value analysis_longest_time(struct analysis *analysis);

/* Puts the analysis's own notes before the table's. */
void analysis_add_notes(const struct analysis *analysis, struct table *table);

#endif
