/* Each command returns hpcreport's exit status, or ends it with a message. */
#ifndef HPCPROF_REPORTS_COMMANDS_H
#define HPCPROF_REPORTS_COMMANDS_H

#include "reports/commands/arguments.h"
#include "reports/fold/analysis.h"

int command_merge(const struct arguments *arguments);
int command_list(const struct arguments *arguments);
int command_view(const struct arguments *arguments, const struct view *view);

/* The tables behind the summary's page of text. */
enum { OVERVIEW_TABLES = 5 };
void overview_request(struct request requests[OVERVIEW_TABLES]);
void overview_print(FILE *stream, struct request requests[OVERVIEW_TABLES],
                    const struct arguments *arguments);

#endif
