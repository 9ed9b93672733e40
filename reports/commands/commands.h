/* Each command returns hpcreport's exit status, or ends it with a message. */
#ifndef HPCPROF_REPORTS_COMMANDS_H
#define HPCPROF_REPORTS_COMMANDS_H

#include "reports/analysis/analysis.h"
#include "reports/commands/arguments.h"
#include "reports/views/all_views.h"

int command_merge(const struct arguments *arguments);
int command_list(const struct arguments *arguments);
int command_html(const struct arguments *arguments);
int command_export(const struct arguments *arguments);
int command_diff(const struct arguments *arguments);
int command_scaling(const struct arguments *arguments);
int command_control(const struct arguments *arguments);
int command_view(const struct arguments *arguments, const struct view *view);

/* The summary, as a screen of text or as its one row: ask before the analysis runs, print after. */
void summary_ask(struct analysis *analysis, const struct arguments *arguments);
void summary_print(FILE *stream, struct analysis *analysis, const struct arguments *arguments);

#endif
