/* What the user has selected, and how the rows are to be broken down. */
#ifndef HPCPROF_REPORTS_QUERY_H
#define HPCPROF_REPORTS_QUERY_H

#include "reports/base/rank_set.h"

enum breakdown { BY_FUNCTION, BY_SITE, BY_SIZE, BY_LINE, BY_CALLER };

struct query {
    struct rank_set ranks; /* empty for all */
    const char *program, *region;
    bool per_rank, per_thread;
    int by;
};

#endif
