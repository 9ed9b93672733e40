/* Times and sizes as users type them: a number, with or without a unit, in any letter case. */
#ifndef HPCPROF_COMMON_QUANTITY_H
#define HPCPROF_COMMON_QUANTITY_H

#include "src/common/base.h"

struct quantity;

/* Named after the unit of a bare number, which is also that of the result. */
extern const struct quantity quantity_seconds, quantity_milliseconds, quantity_megabytes;

/* Reads "1.5", "200 MB" or "10s"; for a time also "1h30m" and [[d-]hh:]mm:ss. */
bool quantity_parse(const struct quantity *quantity, const char *text, double *value);

bool quantity_has_unit(const struct quantity *quantity, const char *word);

/* For messages: "s", and a phrase that lists all that may be typed. */
const char *quantity_symbol(const struct quantity *quantity);
const char *quantity_forms(const struct quantity *quantity);

#endif
