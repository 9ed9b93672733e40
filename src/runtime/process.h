/* The life of a profiled process: start, the measured span between MPI_Init and MPI_Finalize, and
 * the ways it can end. */
#ifndef HPCPROF_RUNTIME_PROCESS_H
#define HPCPROF_RUNTIME_PROCESS_H

#include "src/common/settings.h"
#include "src/format/record.h"

struct thread;

extern struct settings settings;

/* Starts the runtime on first use, which may come before our constructor. False outside hpcprof
 * and in a forked child. */
bool process_is_profiled(void);

/* Whether the caller is the profiled process itself, and not a child that shares its memory. */
bool process_is_caller(void);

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

/* The process as it is now. Texts stay valid until the next call. */
void process_describe(struct process_row *row);

#endif
