/* What a view is given to make its findings with. A finding is a few sentences on something that is
 * worth fixing, with an estimate of the elapsed time that the fix would save. */
#ifndef HPCPROF_REPORTS_FINDER_H
#define HPCPROF_REPORTS_FINDER_H

#include "reports/analysis/sheet.h"

/* Here and in all findings, times are in seconds. */
struct finder {
    struct sheet *sheet; /* of the findings view; its parts are the tables that findings read */
    double ranks;
    double span;      /* the longest rank's collected time */
    double imbalance; /* the busiest rank's useful time less the mean: what even work would save */
};

struct finding {
    const char *kind;
    double saving;
    const char *evidence; /* whole sentences */
    const char *fix;      /* the subject of "... would save about 2 s of 10 s." */
};

/* Declares the sheet's columns, and takes the job's figures from its summary. */
struct finder finder_begin(struct sheet *sheet, const struct table *summary);

/* The least saving that a user is told of. A rough estimate must be ROUGH_MARGIN times as large. */
double finder_threshold(const struct finder *finder);
enum { ROUGH_MARGIN = 2 };

void finder_add(const struct finder *finder, struct finding finding);

#endif
