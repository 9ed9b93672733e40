/* Moments to show on a timeline: pauses, resumes, ITT markers and `--command mark`. */
#ifndef HPCPROF_RUNTIME_MARKS_H
#define HPCPROF_RUNTIME_MARKS_H

#include "src/format/record.h"

/* Keeps the first few hundred. `name` must stay where it is. */
void mark_add(enum mark_kind kind, const char *name);

/* Returns how many there are. */
size_t marks_get(const struct mark_row **rows);

#endif
