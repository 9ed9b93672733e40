/* One thread's tables and where it is now. Only the thread itself writes them, except where a
 * field says otherwise. They outlive the thread. The sources' states follow them in memory. */
#ifndef HPCPROF_RUNTIME_THREAD_H
#define HPCPROF_RUNTIME_THREAD_H

#include <sys/types.h>

#include "src/runtime/base/index.h"
#include "src/runtime/core/call_state.h"
#include "src/runtime/core/polling.h"
#include "src/runtime/core/source.h"

struct outside_function;

struct thread {
    /* ---- What the hot path reads */
    uintptr_t call_frame; /* the stack position of the MPI call that it is in, or 0 */
    uintptr_t attention;  /* set by another thread that has ended one of its regions, or closed a
                             library */
    struct region *region;
    struct site *call_site;
    uint64_t call_start;
    uint64_t mpi_ticks;
    struct polling polling;
    uint64_t quiet_word;   /* under this standing clock_word, regions need no readings */
    uint64_t detail_ticks; /* a call this long is looked at more closely */
    uint64_t alarm_at;     /* such a call is reported to the sources if it ends after this */
    bool is_followed;      /* a source wants every call and every change of region */
    struct call_state calls;
    struct index *binding_frames, *function_names;

    /* ---- The core's tables */
    struct region *root, *regions;
    struct index *region_paths; /* for each region key, on how many paths it has come */
    struct site *sites;
    uint32_t site_count;
    struct arena arena;

    /* ---- What it is doing, for the sources to go by */
    unsigned in_profiler; /* it is changing what a sample would use, so one that lands is dropped */
    bool waits_in_call;   /* its MPI call has been reported as a wait */
    const char *wait_label; /* while it waits inside a runtime of threads: what to call that time */
    unsigned outside_depth; /* above 0, a call outside MPI is not reported; see outside_calls.h */
    const struct outside_function
        *outside_function; /* of the one that has been, while it is open */

    /* ---- Who it is; see threads.h */
    struct thread *next;
    uint32_t number;
    pid_t tid; /* 0 once it has exited */
    pid_t last_tid;
    bool ignored;
    const char *name, *cpus;
    uint64_t cpu_ns;
};

/* Stands in for the tables of a thread that has none. It fails every fast path. */
extern struct thread thread_unattached __attribute__((visibility("hidden")));

/* Never NULL. */
extern THREAD_LOCAL struct thread *thread_current __attribute__((visibility("hidden")));

/* The MPI library has started the calling thread for itself. */
extern THREAD_LOCAL bool thread_belongs_to_mpi __attribute__((visibility("hidden")));

/* A shorter MPI call is no more than the cost of its messages. */
extern uint64_t thread_long_call_ticks __attribute__((visibility("hidden")));

/* Sets up what attaching needs, once the clock has started. */
void thread_prepare_attaching(void);

/* The calling thread's tables, made on first use. NULL if this process is not being profiled. */
struct thread *thread_attach(void);

/* The same, for a thread that is known to be new and to have this signal mask. */
struct thread *thread_attach_masked(kernel_mask mask);

/* The calling thread's tables if it has any already, else NULL. */
HOT_INLINE struct thread *thread_if_attached(void)
{
    return thread_current == &thread_unattached ? NULL : thread_current;
}

/* For a thread that leaves by the bare system call. */
void thread_exit_abruptly(void);

/* Leaves the only thread of a forked child without tables. */
void thread_forget_in_child(void);

/* Calls the function as if on a thread that has no tables, so that it only reads the caller's. */
void thread_run_as_outsider(void (*function)(void *), void *argument);

/* The usual value of `detail_ticks`. */
uint64_t thread_usual_detail_ticks(const struct thread *thread);

static inline void thread_enter_profiler(struct thread *thread)
{
    thread->in_profiler++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void thread_leave_profiler(struct thread *thread)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->in_profiler--;
}

/* Around anything that a signal handler's call outside MPI must not find half done. */
static inline void thread_hold_outside_calls(struct thread *thread)
{
    thread->outside_depth++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void thread_release_outside_calls(struct thread *thread)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->outside_depth--;
}

#endif
