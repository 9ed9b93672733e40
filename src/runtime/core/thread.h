/* One thread's tables and where it is now. Only the thread itself writes them, except where a
 * field says otherwise. They outlive the thread. */
#ifndef HPCPROF_RUNTIME_THREAD_H
#define HPCPROF_RUNTIME_THREAD_H

#include <sys/types.h>

#include "src/common/buffer.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/kernel.h"
#include "src/runtime/core/call_state.h"
#include "src/runtime/core/polling.h"
#include "src/runtime/sources/counters/counters.h"
#include "src/runtime/sources/locks/locks.h"
#include "src/runtime/sources/openmp/openmp.h"
#include "src/runtime/sources/trace/trace.h"
#include "src/runtime/sources/waits/blocked.h"

struct thread {
    uintptr_t call_frame; /* the stack position of the MPI call that it is in, or 0 */
    uintptr_t attention;  /* set by another thread that has ended one of its regions, or closed a
                             library */
    struct region *region;
    struct site *call_site;
    uint64_t call_start;
    uint64_t mpi_ticks;
    struct polling polling;
    uint64_t quiet_word; /* under this standing clock_word, regions need no counter reads */

    struct trace *trace;
    uint64_t detail_ticks; /* a call this long is looked at more closely */

    struct awaited awaited;
    uint32_t traced_region, blocked_count;
    struct region *root, *regions;
    struct site *sites;
    struct index *binding_frames, *function_names, *region_paths;
    uint32_t site_count;
    struct call_state calls;
    struct arena arena;
    struct thread_counters counters;
    struct openmp_thread openmp;
    struct waiting_thread waiting;
    unsigned waits; /* how many of activity.h's it is in */
    bool waits_in_call;
    struct sampler *sampler;
    uint64_t sample_due_at; /* a call that ends later may have kept a sample from coming */
    unsigned in_profiler;   /* a sample that lands now is dropped */

    struct thread *next;
    uint32_t number;
    pid_t tid; /* 0 once it has exited */
    pid_t last_tid;
    bool ignored;
    const char *name, *cpus;
    uint64_t cpu_ns;
};

/* Never NULL: until a thread is attached it points to a stand-in that fails every fast path. */
extern __thread struct thread *thread_current
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

extern struct thread *threads;

/* The MPI library has started the calling thread for itself. */
extern THREAD_LOCAL bool thread_belongs_to_mpi __attribute__((visibility("hidden")));

/* Sets up what attaching needs. */
void threads_start(void);

/* The calling thread's tables, made on first use. NULL if this process is not being profiled. */
struct thread *thread_attach(void);

/* The same, for a thread that is known to be new and to have this signal mask. */
struct thread *thread_attach_masked(kernel_mask mask);

/* The calling thread's tables if it has any already, else NULL. */
struct thread *thread_if_attached(void);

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

/* Brings `cpus` and `cpu_ns` up to date. Any thread may call it. */
void thread_note_placement(struct thread *thread);

/* Calls the function as if on a thread that has no tables, so that it only reads the caller's. */
void thread_run_as_outsider(void (*function)(void *), void *argument);

/* Tables that stand for threads with none of their own. NULL if memory ran out. */
struct thread *thread_create_for_others(const char *name);

/* Whether the thread has tables, or has just given them up. */
bool thread_is_known(pid_t tid);

/* A thread counts as alive while it is attached, and while it is on its way to that. */
void threads_count_in(void);
void threads_count_out(void);

/* For a thread that leaves by the bare system call. */
void thread_exit_abruptly(void);

/* Whether a new thread should attach before it asks for anything. */
bool threads_have_room(void);

/* From just before the process's second thread starts. */
void threads_expect_several(void);
bool threads_may_be_several(void);

/* Leaves a forked child with no tables at all. */
void threads_forget_in_child(void);

#endif
