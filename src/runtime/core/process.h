/* What is known about the profiled process: its settings, its place in the job, and whether it has
 * ended. The assembly leads it through its life; any thread may ask. */
#ifndef HPCPROF_RUNTIME_PROCESS_H
#define HPCPROF_RUNTIME_PROCESS_H

#include "src/common/settings.h"
#include "src/format/record.h"

extern struct settings settings;

/* The lasting part of its row. Once threads are attached, write it with POKE or PUBLISH. */
extern struct process_row process_facts __attribute__((visibility("hidden")));

/* Starts the runtime on first use, which may come before our constructor. False outside hpcprof
 * and in the MPI library's own helpers. */
bool process_is_profiled(void);

/* In a forked child, one or the other. */
void process_become_child(void);
void process_stop_profiling(void);

/* A child or a script's step that may be one of thousands. Sources start cheaply in it, and it
 * leaves a record only if it becomes notable. */
bool process_is_minor(void);
void process_set_minor(bool is_minor);
bool process_is_notable(void);

/* The program has done what no small step of a script does. Not for a signal handler. */
void process_prove_real(void);

/* Since this program began. */
uint64_t process_cpu_ns(void);

void process_set_flag(enum process_flag flag);
uint64_t process_flags(void);

uint64_t process_rank(void);
uint64_t process_ranks(void);
uint64_t process_identity(void);

/* At the end of a collective that all ranks leave together; the first one aligns hosts' clocks. */
void process_note_in_step(void);

/* False if it had ended already: only the first end counts. */
bool process_mark_ended(enum process_end how);
bool process_has_ended(void);

/* An end that will come unless a call fails; ENDED_NOT_YET takes it back. Returns whether that
 * changes anything. */
bool process_expect_end(enum process_end how);

/* What a record that is written now says of the end. */
enum process_end process_ending(void);

/* The facts as they are now, though other threads may be changing them. */
void process_copy_facts(struct process_row *row);

#endif
