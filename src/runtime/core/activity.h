/* Whether a thread is working or waiting. Whatever sees a wait reports it here, and the sources
 * that care listen, so that neither knows of the other. */
#ifndef HPCPROF_RUNTIME_ACTIVITY_H
#define HPCPROF_RUNTIME_ACTIVITY_H

#include "src/runtime/core/sites.h"

/* Reporting a wait has a cost, so none is reported until a source has asked. After a fork it must
 * ask again. */
void activity_watch(void);
bool activity_is_watched(void);
void activity_forget_in_child(void);

/* Waits may nest. */
static inline void activity_wait_begins(struct thread *thread, enum wait_kind kind)
{
    TELL_SOURCES(wait_begins, thread, kind);
}

static inline void activity_wait_ends(struct thread *thread, enum wait_kind kind)
{
    TELL_SOURCES(wait_ends, thread, kind);
}

/* A function outside MPI in which a thread can block. */
struct blocking_function {
    struct function function;
    bool may_be_free; /* its object cannot be tried first, so the call may not have had to wait */
};

#define BLOCKING_FUNCTION(name, can_be_free)                                 \
    {                                                                        \
        .function = FUNCTION_OUTSIDE_MPI(name), .may_be_free = (can_be_free) \
    }

/* One call of such a function. */
struct block {
    struct blocking_function *function; /* NULL for a plain sleep */
    const void *object;                 /* what it waits for, or NULL */
    uintptr_t caller;                   /* the return address */
    uintptr_t frame;                    /* the wrapper's frame address, or 0 */
};

HOT_INLINE bool activity_blocks_are_watched(void)
{
    return UNLIKELY(SOURCES_LISTEN_TO(block_begins));
}

/* Around a call that blocks the calling thread; it is also a wait. They nest, and only the
 * outermost counts. Both keep errno. */
void activity_block_begins(const struct block *block);
void activity_block_ends(void);

/* In a wrapper: makes the call, reports it as a block, and yields its result. */
#define WHILE_BLOCKED(blocking_function, awaited, call)                                         \
    __extension__({                                                                             \
        activity_block_begins(&(struct block){.function = (blocking_function),                  \
                                              .object = (const void *)(awaited),                \
                                              .caller = (uintptr_t)__builtin_return_address(0), \
                                              .frame = (uintptr_t)__builtin_dwarf_cfa()});      \
        __auto_type outcome = call;                                                             \
        activity_block_ends();                                                                  \
        outcome;                                                                                \
    })

#endif
