/* How much of the run the selected records cover. It is known only once they have been read, since
 * reading finds damage. */
#ifndef HPCPROF_REPORTS_COVERAGE_H
#define HPCPROF_REPORTS_COVERAGE_H

#include "reports/analysis/fates.h"
#include "reports/fold/profile.h"

struct coverage {
    struct run *run;
    uint64_t ranks, ranks_expected;
    bool complete;    /* no rank is missing or unfinished, and no file is damaged */
    bool is_repeated; /* the "ranks" are the runs of --repeat */
    uint64_t ranks_of_program[PROGRAM_BITS];
    struct fates fates;
};

/* Adds a note for each thing that is missing. */
struct coverage coverage_of(const struct selection *selection, struct notes *notes);

#endif
