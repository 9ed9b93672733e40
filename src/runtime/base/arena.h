/* Memory that is never freed and never moves, taken from the kernel and not from malloc. */
#ifndef HPCPROF_RUNTIME_ARENA_H
#define HPCPROF_RUNTIME_ARENA_H

#include "src/common/base.h"

/* Belongs to one thread, or to the holder of one lock. */
struct arena {
    char *next;
    size_t left;
    bool is_busy; /* a signal handler that finds it so gets pages of its own */
};

/* Zeroed memory, or NULL. Keeps errno. */
void *arena_take(struct arena *arena, size_t size);
/* A terminated copy of `length` bytes of text, or NULL. */
char *arena_copy(struct arena *arena, const char *text, size_t length);

/* Whether any request has failed, and so whether anything was dropped. */
bool arena_ran_out(void);

#endif
