/* Where this process's record goes, and whether it writes one. A script's processes all load the
 * runtime, but only one of them is the rank. */
#ifndef HPCPROF_RUNTIME_OUTPUT_H
#define HPCPROF_RUNTIME_OUTPUT_H

#include "src/format/record.h"

/* Fills in the run and the rank. False if hpcprof did not start this process. */
bool output_start(struct process_row *facts);

/* Takes the rank's file for an MPI process. One that is not the first of its launch, or that
 * another launcher has started since, gets a run of its own. */
void output_become_rank(struct process_row *facts);

/* Replaces the file with the present state. A failure costs one message. Keeps errno. */
void output_write(void);

/* Prints a line once for the whole run. */
void output_say(const char *text);

bool output_has_launcher(void);

#endif
