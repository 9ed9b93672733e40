/* Where this process's files go, and whether it writes any. A script's processes all load the
 * runtime, but only one of them is the rank. Thread-safe. */
#ifndef HPCPROF_RUNTIME_PLACE_H
#define HPCPROF_RUNTIME_PLACE_H

#include <limits.h>

#include "src/format/record.h"

/* Fills in the run and the rank. False if hpcprof did not start this process. */
bool place_start(struct process_row *facts);

/* Takes the rank's file for an MPI process. One that is not the first of its launch, or that
 * another launcher has started since, gets a run of its own. */
void place_become_rank(struct process_row *facts);

bool place_has_launcher(void);

/* Each is false if this process is not to write. */
bool place_of_record(char path[PATH_MAX]);
bool place_of_trace(uint64_t file_number, char path[PATH_MAX]);
bool place_in_run(const char *name, char path[PATH_MAX]);

/* Prints a line once for the whole run. */
void place_say(const char *text);

/* Says, once, that a write failed with errno. */
void place_report_failure(void);

#endif
