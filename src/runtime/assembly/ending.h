/* The last record of a process, however it ends. */
#ifndef HPCPROF_RUNTIME_ENDING_H
#define HPCPROF_RUNTIME_ENDING_H

#include <sys/types.h>

#include "src/format/record.h"

/* Only the first call counts. */
void ending_write_last(enum process_end how);

/* Writes a record that is the last unless the call that follows fails; ENDED_NOT_YET then takes it
 * back. */
void ending_expect(enum process_end how);

/* `sender` is 0 unless a process sent the signal. */
void ending_on_fatal_signal(pid_t sender);

void ending_on_last_thread(bool skips_exit);

#endif
