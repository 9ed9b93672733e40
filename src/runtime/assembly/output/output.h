/* Turns the live tables into the process's file, within its part of --data-limit. Thread-safe. */
#ifndef HPCPROF_RUNTIME_OUTPUT_H
#define HPCPROF_RUNTIME_OUTPUT_H

#include "src/common/base.h"

/* Replaces the file with the present state. A failure costs one message. Keeps errno. */
void output_write(void);

/* Cuts a time slice and moves the ring buffer on, if they are due. Returns when next to call it,
 * since the launch. */
uint64_t output_keep_history(void);

/* At the start of the measured span; before the first, nothing has been measured. */
void output_restart_history(bool is_first);

void output_forget_in_child(void);

#endif
