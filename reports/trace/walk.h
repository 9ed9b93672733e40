/* A rank's trace as spans on tracks, read one chunk at a time. On each track spans nest, and begin
 * in order of time. Times are nanoseconds from the job's launch, with the hosts' clocks aligned. */
#ifndef HPCPROF_REPORTS_WALK_H
#define HPCPROF_REPORTS_WALK_H

#include "reports/analysis/selection.h"

/* A thread; a lane of its overlapped tasks and frames; or the rank's pauses and marks. */
struct track {
    const struct entry *process;
    uint32_t number; /* within the rank; 0 is the main thread */
    const char *name;
    void *listeners_own;
};

enum span_kind { SPAN_REGION, SPAN_CALL, SPAN_INSTANT, SPAN_PAUSE, SPAN_KINDS };
extern const char *const span_categories[SPAN_KINDS];

struct span {
    enum span_kind kind;
    const char *name; /* interned */
    unsigned depth;
    uint64_t start_ns, end_ns; /* a region's end is known only when it is left */
    ROWS_OF(const struct trace_event_row) details; /* a call's messages, collective and bytes */
};

/* `enter` and `close` may be NULL. */
struct trace_listener {
    void (*open)(void *context, struct track *track);
    void (*enter)(void *context, struct track *track, const struct span *span);
    void (*leave)(void *context, struct track *track, const struct span *span);
    void (*close)(void *context, struct track *track);
    void *context;
};

bool trace_was_recorded(const struct selection *selection);

/* Walks the selected ranks in order; only those in `ranks`, unless that is NULL. */
void trace_walk(const struct selection *selection, const struct rank_set *ranks,
                const struct trace_listener *listener);

#endif
