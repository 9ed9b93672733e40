/* One HTML file: the style, the script, and tables as JSON for the script to draw. */
#ifndef HPCPROF_REPORTS_PAGE_H
#define HPCPROF_REPORTS_PAGE_H

#include "reports/render/json.h"

/* The `most` heaviest rows, or all for 0, without the column `left_out`, which may be NULL. */
json_t *page_table(const struct table *table, size_t most, const char *left_out);

/* Takes over `data`. */
void page_write(FILE *stream, json_t *data);

/* The page of diff or scaling. `regions` may be NULL. */
void page_write_comparison(FILE *stream, const char *kind, const char *title,
                           const struct table *table, const struct table *regions);

#endif
