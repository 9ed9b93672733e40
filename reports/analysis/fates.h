/* What became of the ranks that did not run to a normal end. */
#ifndef HPCPROF_REPORTS_FATES_H
#define HPCPROF_REPORTS_FATES_H

#include "reports/analysis/selection.h"

enum fate {
    /* The rank is unfinished: its figures stop short. */
    FATE_ABORTED,
    FATE_KILLED,
    FATE_RUNNING,
    /* Its figures are whole. */
    FATE_KILLED_AFTERWARDS,
    FATE_LEFT_EARLY, /* without MPI_Finalize */
    FATES
};

struct fates {
    const char *ranks[FATES]; /* as in "Ranks 0-3"; NULL for none */
    const char *unfinished;   /* likewise, of the first three fates together */
};

struct fates fates_of(const struct selection *selection);

#endif
