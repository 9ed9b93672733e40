/* The definition that one of our exported functions hides. */
#ifndef HPCPROF_RUNTIME_NEXT_H
#define HPCPROF_RUNTIME_NEXT_H

#include <dlfcn.h>

#include "src/runtime/base/sharing.h"

static inline void *next_definition(void **cache, const char *name)
{
    void *function = PEEK(*cache);
    if (UNLIKELY(!function)) {
        function = dlsym(RTLD_NEXT, name);
        POKE(*cache, function);
    }
    return function;
}

/* For a library that RTLD_NEXT cannot see, being private to a module opened with RTLD_LOCAL: an
 * open handle in whose scope the name is defined by another than us, or the definition. */
void *next_module_with(const char *name);
void *next_in_any_module(const char *name);

#define NEXT(function)                                               \
    __extension__({                                                  \
        static void *cache;                                          \
        (__typeof__(&(function)))next_definition(&cache, #function); \
    })

#endif
