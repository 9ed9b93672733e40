/* Sets the CPU time that the kernel charged each rank and its children against what their records
 * account for. */
#ifndef HPCPROF_REPORTS_BOOKS_H
#define HPCPROF_REPORTS_BOOKS_H

#include "reports/analysis/selection.h"

/* Says where too much is unexplained, and what else the records show to have gone unseen. */
void books_add_notes(const struct selection *selection, struct notes *notes);

#endif
