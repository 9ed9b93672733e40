/* Which of a run's records a query covers.
 *
 * A rank may have left records of several processes: a script, the MPI program, its helpers. The
 * run lists them together, the most likely one first. The selection chooses one for each selected
 * rank, the first that the query allows, and that one gives the rank's figures. Those listed after
 * it are called its children here, whoever started whom; they add only samples. */
#ifndef HPCPROF_REPORTS_SELECTION_H
#define HPCPROF_REPORTS_SELECTION_H

#include "reports/fold/query.h"
#include "reports/load/run.h"

/* A message names no more than this many programs. */
enum { PROGRAMS_NAMED = 6 };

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

static inline bool selection_has(const struct selection *selection, const struct entry *entry)
{
    return selection->chosen[entry - selection->run->entries.rows];
}

/* The chosen entry's next child after `previous`, which is NULL at first. NULL after the last. */
struct entry *selection_next_child(const struct selection *selection, const struct entry *chosen,
                                   struct entry *previous);

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is being declared */
#define FOR_CHILDREN(child, selection, chosen) \
    for (struct entry *child = NULL; (child = selection_next_child(selection, chosen, child));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The position of the entry's program among `programs`; the last of PROGRAM_BITS stands for all
 * further ones. */
int selection_program(const struct selection *selection, const struct entry *entry);

/* How much longer than the earliest the entry goes on; 0 if that is too little to matter. */
uint64_t selection_excess_ns(const struct selection *selection, const struct entry *entry);

/* The ranks of the whole run, selected or not, that have no sound record. */
void selection_find_missing(const struct selection *selection, struct rank_set *missing);

#endif
