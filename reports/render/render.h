/* Prints tables. Users' text stays text in each format. */
#ifndef HPCPROF_REPORTS_RENDER_H
#define HPCPROF_REPORTS_RENDER_H

#include <stdio.h>

#include "reports/table/table.h"

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_FOLDED,
    FORMAT_PERFETTO,
    FORMAT_OTF2
};

void render_text(FILE *stream, const struct table *table);
void render_json(FILE *stream, const struct table *table);

/* CSV has no place for notes, so they go to standard error. */
void render_csv(FILE *stream, const struct table *table);

/* `top` is the most rows to print: 0 for all, negative for the format's default. */
void render(FILE *stream, struct table *table, enum format format, long top);

#endif
