/* The page of one run: the views' tables for the whole selection, and again for its largest regions
 * and most telling ranks, so that a click can narrow them. */
#ifndef HPCPROF_REPORTS_REPORT_H
#define HPCPROF_REPORTS_REPORT_H

#include "reports/analysis/analysis.h"
#include "reports/html/page.h"

/* Ask before the analysis runs, and write after. */
void report_ask(struct analysis *analysis);
void report_write(FILE *stream, struct analysis *analysis);

#endif
