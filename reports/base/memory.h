/* Allocation and libiberty's helpers. Running out of memory ends hpcreport with a message. */
#ifndef HPCPROF_REPORTS_MEMORY_H
#define HPCPROF_REPORTS_MEMORY_H

#include <stdlib.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#include "src/common/base.h"

/* A growing array, which FOR_ROWS walks. */
#define ARRAY_OF(type)          \
    struct {                    \
        type *rows;             \
        size_t count, capacity; \
    }

#define ARRAY_RESERVE(array, wanted)                                                             \
    ((wanted) > (array).capacity                                                                 \
         ? (void)((array).capacity = 2 * (wanted),                                               \
                  (array).rows = xrealloc((array).rows,                                          \
                                          (array).capacity * sizeof(__typeof__(*(array).rows)))) \
         : (void)0)

#define ARRAY_PUSH(array, ...)                                                             \
    (ARRAY_RESERVE(array, (array).count + 1), (array).rows[(array).count] = (__VA_ARGS__), \
     (void)(array).count++)

#define ARRAY_SORT(array, compare)                                                        \
    ((array).count                                                                        \
         ? qsort((array).rows, (array).count, sizeof(__typeof__(*(array).rows)), compare) \
         : (void)0)

/* -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
