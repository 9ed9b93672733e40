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

#define NEXT(function)                                               \
    __extension__({                                                  \
        static void *cache;                                          \
        (__typeof__(&(function)))next_definition(&cache, #function); \
    })

#endif
