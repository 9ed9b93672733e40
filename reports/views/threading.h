/* What the views of --collect threading share: saying so when a run was made without it. */
#ifndef HPCPROF_REPORTS_THREADING_H
#define HPCPROF_REPORTS_THREADING_H

#include "reports/analysis/sheet.h"

/* Call it once for each rank. The view's own rows are of kind 0. */
void threading_add_method(struct fold *fold, const struct profile *profile);

void threading_explain(struct sheet *sheet);

#endif
