/* Values as Jansson's. */
#ifndef HPCPROF_REPORTS_JSON_H
#define HPCPROF_REPORTS_JSON_H

#include <jansson.h>

#include "reports/table/table.h"

/* Nanoseconds over a day, and no trailing noise. */
#define JSON_STYLE (JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII)

/* Bytes that are not UTF-8 become \xNN. */
json_t *json_of_text(const char *text);
json_t *json_of_value(struct value value);
json_t *json_of_notes(const struct notes *notes);

#endif
