/* Which of a run's records a query covers: one process for each selected rank, and for samples
 * also the rank's other processes, which are called its children here. */
#ifndef HPCPROF_REPORTS_SELECTION_H
#define HPCPROF_REPORTS_SELECTION_H

#include "reports/load/run.h"
#include "reports/views/view.h"

struct selection {
    struct run *run;
    const struct query *query;
    bool *chosen; /* for each entry */
    ARRAY_OF(const char *) programs;
    struct extent extent;
    const struct entry *earliest; /* the unfinished rank whose record ends first, or NULL */
};

/* Ends hpcreport if nothing matches. */
void selection_make(struct selection *selection, struct run *run, const struct query *query);
void selection_free(struct selection *selection);

/* The chosen entry's next child after `previous`, which is NULL at first. NULL after the last. */
struct entry *selection_next_child(const struct selection *selection, const struct entry *chosen,
                                   struct entry *previous);

/* Which of the 64 program bits the entry has. */
int selection_program(const struct selection *selection, const struct entry *entry);

/* How much longer than the earliest the entry goes on; 0 if that is too little to matter. */
uint64_t selection_excess_ns(const struct selection *selection, const struct entry *entry);

/* After the records have been read: how much of the run they cover, and what is missing. */
void selection_assess(const struct selection *selection, struct coverage *coverage,
                      struct notes *notes);

#endif
