/* One lasting copy of each text, so that equal texts are equal pointers. Thread-safe. */
#ifndef HPCPROF_REPORTS_INTERN_H
#define HPCPROF_REPORTS_INTERN_H

#include "src/common/base.h"

/* NULL stays NULL. */
const char *intern(const char *text);
const char *intern_format(const char *format, ...) PRINTF_LIKE(1);

/* For a text in a record, where an empty one means "not known". */
static inline const char *intern_known(const char *text)
{
    return *text ? intern(text) : NULL;
}

/* strcmp that puts NULL first. */
static inline int compare_texts(const char *a, const char *b)
{
    if (a == b)
        return 0;
    if (!a || !b)
        return a ? 1 : -1;
    return strcmp(a, b);
}

/* "" for 1, "s" otherwise. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
