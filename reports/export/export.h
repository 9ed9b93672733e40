/* Results in other viewers' formats. A failure ends hpcreport. */
#ifndef HPCPROF_REPORTS_EXPORT_H
#define HPCPROF_REPORTS_EXPORT_H

#include <stdio.h>

#include "reports/table/table.h"
#include "reports/trace/walk.h"

/* A line for each call path, with its microseconds or events, for flame graph tools. */
void export_folded(FILE *stream, const struct table *callgraph);

/* The JSON trace event format, which Perfetto and Chrome read. */
void export_perfetto(FILE *stream, const struct selection *selection);

/* Creates the folder, with traces.otf2 in it. */
void export_otf2(const char *folder, const struct selection *selection);

#endif
