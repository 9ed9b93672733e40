/* What the wrappers of libgomp's entry points share. */
#ifndef HPCPROF_RUNTIME_GOMP_H
#define HPCPROF_RUNTIME_GOMP_H

#include "src/runtime/base/index.h"

/* A process can hold several copies of libgomp, each private to the Python module that brought it,
 * so the real function is looked up for each place that calls it. */
struct gomp_function {
    const char *name;
    void *everywhere; /* if the program has one in its global scope */
    struct index *by_caller;
};

void *gomp_find(struct gomp_function *function, uintptr_t caller);

HOT_INLINE void *gomp_next(struct gomp_function *function, uintptr_t caller)
{
    void *found = PEEK(function->everywhere);
    return LIKELY(found) ? found : gomp_find(function, caller);
}

/* `caller` is an address in the calling module. */
#define GOMP_NEXT(function, caller)                                          \
    __extension__({                                                          \
        static struct gomp_function cache = {#function, NULL, &index_empty}; \
        (__typeof__(&(function)))gomp_next(&cache, (uintptr_t)(caller));     \
    })

#endif
