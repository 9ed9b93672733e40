/* What the views of samples share. */
#ifndef HPCPROF_REPORTS_SAMPLES_H
#define HPCPROF_REPORTS_SAMPLES_H

#include "reports/analysis/sheet.h"

enum { SELF_NS, TOTAL_NS, SAMPLES, SELF_EVENTS, TOTAL_EVENTS, CHILDREN_NS, SAMPLE_STATISTICS };

/* Rows of this kind say how the ranks were sampled; a view's own rows are of kind 0. */
enum { KIND_SAMPLING = 1 };

void samples_add_weights(struct fold_row *row, const struct profile *profile, struct weight self,
                         struct weight all);

/* Call it once for each process. */
void samples_add_method(struct fold *fold, struct profile *profile);

/* Adds the notes, and returns whether samples were taken on an event and so carry no time. */
bool samples_explain(struct sheet *sheet);

#endif
