/* The parts of the page, as the views describe them. */
#ifndef HPCPROF_REPORTS_PARTS_H
#define HPCPROF_REPORTS_PARTS_H

#include "reports/analysis/analysis.h"
#include "reports/render/json.h"

/* Ask before the analysis runs. Afterwards, the tables are an object with a member for each part.
 */
void parts_ask(struct analysis *analysis, enum scope scope);
json_t *parts_tables(struct analysis *analysis, enum scope scope);

/* How to draw the parts that have no code of their own in the script; layout.js reads it. */
json_t *parts_layout(void);

#endif
