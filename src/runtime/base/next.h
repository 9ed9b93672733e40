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

/* Before glibc 2.34 some of its functions are in libraries that only a module may have loaded. */
#define NEXT_ANYWHERE(function)                         \
    __extension__({                                     \
        static void *cache;                             \
        if (!next_definition(&cache, #function))        \
            POKE(cache, next_in_any_module(#function)); \
        (__typeof__(&(function)))PEEK(cache);           \
    })

#define NEXT(function)                                               \
    __extension__({                                                  \
        static void *cache;                                          \
        (__typeof__(&(function)))next_definition(&cache, #function); \
    })

#endif
