/* File descriptors are the program's. It may need every one, count on getting the lowest, or close
 * them all; so we keep none, and work that it has not asked for takes none even for a moment. Only
 * PAPI must keep some. */
#ifndef HPCPROF_RUNTIME_DESCRIPTORS_H
#define HPCPROF_RUNTIME_DESCRIPTORS_H

#include <signal.h>

#include "src/runtime/base/sharing.h"

/* Gives the calling thread an empty table of descriptors of its own. Before Linux 5.9, and under a
 * checker that needs its descriptors on every thread, it does nothing. */
void descriptors_leave_program(void);

/* From a thread that has left: a copy of the program's standard error, or -1. */
bool descriptors_are_private(void);
int descriptors_borrow_standard_error(void);

/* Calls the function on a thread that has such a table and lives only for this, while the caller
 * sleeps; where that cannot be, on the caller. It shares the caller's thread-local variables. Call
 * it aside. */
void descriptors_run_apart(void (*function)(void *), void *argument);

/* What such threads have used since the last reset. */
uint64_t descriptors_cpu_ns(void);
void descriptors_reset_cpu_ns(void);

/* For a relayed signal, which that thread can catch before it has blocked all: keeps it for the
 * caller. False if no such thread is under way. */
bool descriptors_hold_signal(const siginfo_t *info);

/* Whether the calling thread could open a file now. */
bool descriptors_have_room(void);

/* Set while PAPI opens descriptors for us on this thread; our `syscall` then moves them aside. */
extern THREAD_LOCAL bool descriptors_are_for_papi __attribute__((visibility("hidden")));

/* Moves a descriptor that PAPI will keep out of the program's way. Returns the new number, or -1,
 * with the descriptor closed, if that would leave the program too few. */
int descriptors_move_aside(int descriptor);

#endif
