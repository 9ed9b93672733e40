/* Whether a thread is working or waiting. Whatever sees a wait reports it here, and the sources
 * that care listen, so that neither knows of the other. */
#ifndef HPCPROF_RUNTIME_ACTIVITY_H
#define HPCPROF_RUNTIME_ACTIVITY_H

#include "src/runtime/core/thread.h"

/* Waits that cost something to report, and so are reported only if a source has asked. */
enum activity_interest {
    WATCH_SPINNING = 1 << 0, /* in MPI and at barriers */
    WATCH_TURNS = 1 << 1,    /* for a runtime's own locks, as calls outside MPI */
};

extern unsigned activity_interests __attribute__((visibility("hidden")));

/* After a fork a source must ask again. */
void activity_watch(unsigned interests);
void activity_forget_in_child(void);

HOT_INLINE bool activity_is_watched(enum activity_interest interest)
{
    return UNLIKELY(PEEK(activity_interests) & interest);
}

/* Waits may nest. */
static inline void activity_wait_begins(struct thread *thread, enum wait_kind kind)
{
    TELL_SOURCES(wait_begins, thread, kind);
}

static inline void activity_wait_ends(struct thread *thread, enum wait_kind kind)
{
    TELL_SOURCES(wait_ends, thread, kind);
}

#endif
