/* Valgrind and the sanitizers, which watch the process from inside. */
#ifndef HPCPROF_RUNTIME_CHECKERS_H
#define HPCPROF_RUNTIME_CHECKERS_H

#include "src/common/base.h"

extern struct checkers {
    bool valgrind;
    bool sanitizer;
    bool is_bypassed;       /* the sanitizer is, unless the runtime itself is built with it */
    bool watches_libraries; /* ThreadSanitizer and MemorySanitizer judge PAPI's code too */
} checkers __attribute__((visibility("hidden")));

/* Fills that in. Call it before anything else.
 *
 * A sanitizer stands in front of memcpy, strlen and hundreds more, and would judge our calls of
 * them without seeing the rest of our code: races and uninitialised memory that are none. So this
 * also points our own calls straight at the C library. */
void checkers_start(void);

static inline bool checkers_are_present(void)
{
    return checkers.valgrind || checkers.sanitizer;
}

#endif
