/* All the threads of the process: the list of their tables, and how many are alive. */
#ifndef HPCPROF_RUNTIME_THREADS_H
#define HPCPROF_RUNTIME_THREADS_H

#include "src/runtime/core/thread.h"

/* The newest first. Any thread may walk it. */
extern struct thread *threads;

/* Tables for the calling thread: new ones, or past a limit those of a thread that has exited. NULL
 * if memory ran out. */
struct thread *threads_claim_tables(void);
void threads_release_tables(struct thread *thread);

/* Tables that stand for threads with none of their own. NULL if memory ran out. */
struct thread *threads_create_for_others(const char *name);

/* Whether the thread has tables, or has just given them up. */
bool threads_know(pid_t tid);

/* The one that has initialised MPI, or else the first. */
struct thread *threads_main(void);
void threads_set_main(struct thread *thread);

/* The runtime's own background thread; 0 while there is none. */
pid_t threads_keeper_id(void);
void threads_set_keeper_id(pid_t tid);

/* A thread counts as alive while it is attached, and while it is on its way to that. */
void threads_count_in(void);
void threads_count_out(void);

/* The C library has lost count, and will not call exit after the last thread. */
void threads_expect_no_exit(void);

/* Whether a new thread should attach before it asks for anything. */
bool threads_have_room(void);

/* From just before the process's second thread starts. */
void threads_expect_several(void);
bool threads_may_be_several(void);

/* Brings the thread's `cpus` and `cpu_ns` up to date. Any thread may call it. */
void threads_note_placement(struct thread *thread);

/* Leaves a forked child with no tables at all. */
void threads_forget_in_child(void);

#endif
