/* Where this process's files go, and whether it writes any. All processes that a rank starts load
 * the runtime, as do those of a script around it, but only one of them has the rank's file: the one
 * that calls MPI_Init, or else, at its end, the one that hpcprof launched. Another writes
 * checkpoints to a file of its own; if it ends before the first, it adds its record to one that all
 * share. Thread-safe. */
#ifndef HPCPROF_RUNTIME_PLACE_H
#define HPCPROF_RUNTIME_PLACE_H

#include <limits.h>

#include "src/format/record.h"

/* How long to wait for another thread that is writing. That can be slow, but a hung file system
 * must not hang the program. */
#define WRITING_PATIENCE_NS (10 * NS_PER_SECOND)

/* Adds the run and the rank to the process's facts. False if hpcprof did not start this process. */
bool place_start(void);
void place_forget_in_child(void);

/* Takes the rank's file for an MPI process. One that is not the first of its launch, or that
 * another launcher has started since, gets a run of its own. */
void place_become_rank(void);

bool place_has_launcher(void);
bool place_is_ranks_file(void);

/* Whether it has the rank's file, or is the one that hpcprof launched. */
bool place_is_main(void);

enum destination { WRITE_NOTHING, REPLACE_FILE, ADD_TO_FILE };

/* `ending` is how the record will say that the process has ended. */
enum destination place_of_record(enum process_end ending, char path[PATH_MAX]);

/* Each is false if there is no such file for this process. A stream lies beside the record. */
bool place_of_stream(const char *suffix, uint64_t file_number, char path[PATH_MAX]);
bool place_in_run(const char *name, char path[PATH_MAX]);
bool place_beside_rank(const char *suffix, char path[PATH_MAX]);

/* The variable that gives another process this one's rank, as NAME=value. */
void place_describe_slot(char *text, size_t size);

/* Prints a line once for the whole run. */
void place_say(const char *text);

/* Says, once, that a write failed with errno. */
void place_report_failure(void);

/* Says it now, if the thread that it happened on could not reach standard error. */
void place_report_held_failure(void);

#endif
