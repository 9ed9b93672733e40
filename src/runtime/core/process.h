/* The life of a profiled process: start, the measured span between MPI_Init and MPI_Finalize, and
 * the ways it can end. */
#ifndef HPCPROF_RUNTIME_PROCESS_H
#define HPCPROF_RUNTIME_PROCESS_H

#include "src/common/settings.h"
#include "src/format/record.h"

struct thread;

extern struct settings settings;

/* Starts the runtime on first use, which may come before our constructor. False outside hpcprof
 * and in the MPI library's own helpers. */
bool process_is_profiled(void);

/* Whether the caller is the profiled process itself, and not a child that shares its memory. */
bool process_is_caller(void);

/* Gives a forked child an empty profile of its own. */
void process_start_in_child(void);

/* A child or a script's step that may be one of thousands. It starts without PAPI, is sampled
 * slowly, and leaves a record only if it becomes notable. */
bool process_is_minor(void);
bool process_is_notable(void);

/* A minor process has shown that it is a real program. Not for a signal handler. */
void process_start_counters(void);

/* Since this program began. */
uint64_t process_cpu_ns(void);

void process_thread_attached(struct thread *thread);
const struct thread *process_main_thread(void);

/* Prints a line once for the whole job. */
void process_say(const char *text);

void process_set_flag(enum process_flag flag);

uint64_t process_flags(void);
uint64_t process_rank(void);
uint64_t process_ranks(void);
uint64_t process_identity(void);
bool process_has_ended(void);

/* What a record that is written now says of the end. */
enum process_end process_ending(void);
bool process_is_being_replaced(void);

/* At the end of a collective that all ranks leave together; the first one aligns hosts' clocks. */
void process_note_in_step(void);

/* What MPI tells about the process. */
struct mpi_identity {
    int rank, size;
    const char *library;
};

/* Makes the process a rank. With sessions there is no MPI_Init, and the span is the process's. */
void process_join_mpi(void);
void process_identify(struct mpi_identity identity);

void process_enter_mpi_init(void);
void process_leave_mpi_init(bool succeeded);
void process_enter_mpi_finalize(void);
void process_leave_mpi_finalize(void);

/* Writes the last record. */
void process_end(enum process_end how);

/* Writes a record that is the last unless the call that follows fails; ENDED_NOT_YET then takes it
 * back. */
void process_expect_end(enum process_end how);

/* The process as it is now. Texts stay valid until the next call. */
void process_describe(struct process_row *row);

#endif
