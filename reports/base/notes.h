/* Sentences about what was lost, estimated or not measurable. */
#ifndef HPCPROF_REPORTS_NOTES_H
#define HPCPROF_REPORTS_NOTES_H

#include "reports/base/intern.h"
#include "reports/base/memory.h"

struct notes {
    ARRAY_OF(const char *) list;
};

/* Adds an interned sentence, unless it is there already. */
void notes_push(struct notes *notes, const char *sentence);
void notes_append(struct notes *notes, const struct notes *more);
void notes_prepend(struct notes *notes, const struct notes *first);

/* NULL if there are none. */
const char *notes_join(const struct notes *notes, const char *separator);

#define notes_add(notes, ...) notes_push(notes, intern_format(__VA_ARGS__))

#endif
