/* The summary as one screen of text, put together from several views' tables. */
#ifndef HPCPROF_REPORTS_OVERVIEW_H
#define HPCPROF_REPORTS_OVERVIEW_H

#include <stdio.h>

#include "reports/table/table.h"

struct overview {
    struct table *outcome, *summary, *regions, *imbalance, *mpi;
    struct table *hotspots, *findings; /* may be NULL */
};

/* `top` is the most rows of each part, or negative for the default. Shortens the tables. */
void render_overview(FILE *stream, struct overview tables, long top);

#endif
