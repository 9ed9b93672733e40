/* Runs any number of views over a run, reading each record once.
 *
 * A command first asks for the tables that it wants, and each request brings those of the views
 * that it builds on. analysis_run() then deals the selected records out to the members of the team
 * and to their threads. Each of these workers keeps a fold for every request. The folds are merged,
 * first within a member and then on the first member, where each view makes its table from its
 * fold. */
#ifndef HPCPROF_REPORTS_ANALYSIS_H
#define HPCPROF_REPORTS_ANALYSIS_H

#include "reports/analysis/view.h"

/* One table to be made. All of an analysis share its selection, but not their breakdown. */
struct request {
    struct view_choice choice;
    struct query query; /* the analysis's, with the choice's breakdown */
    sheet_parts parts;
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

/* The same for the view's default breakdown. */
static inline struct table *analysis_table(struct analysis *analysis, const struct view *view)
{
    return analysis_ask(analysis, (struct view_choice){.view = view});
}

/* Ends hpcreport if the selection matches nothing, or nothing is readable. It disbands the team. */
void analysis_run(struct analysis *analysis);
void analysis_free(struct analysis *analysis);

/* For a view's `finish`: another view's table for one of the selected ranks alone, which is read
 * again for it. The caller frees the table. */
struct table analysis_of_rank(const struct sheet *sheet, const struct view *view, uint64_t rank);

/* Puts the analysis's own notes before the table's. */
void analysis_add_notes(const struct analysis *analysis, struct table *table);

#endif
