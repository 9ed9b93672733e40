/* The few things that lower layers ask of the assembly at the top, which defines `upcalls`. */
#ifndef HPCPROF_RUNTIME_UPCALLS_H
#define HPCPROF_RUNTIME_UPCALLS_H

#include "src/format/record.h"

struct thread;

extern const struct upcalls {
    /* Sets the runtime up, on first use. False if this process is not to be profiled. */
    bool (*start)(void);
    void (*first_thread_attached)(struct thread *thread);
    /* `skips_exit` if the C library will not call exit for it. */
    void (*last_thread_left)(bool skips_exit);

    /* Until the keeper runs, the program's threads stand in for it. The first does only what is
     * cheap, after a reading. The second, for a signal handler, does whatever is due, and returns
     * whether there was anything. */
    void (*keep_history)(void);
    bool (*do_duties)(void);
    /* Says in a record how often checkpoints and commands are seen to. */
    void (*describe_duties)(struct process_row *row);
} upcalls __attribute__((visibility("hidden")));

#endif
