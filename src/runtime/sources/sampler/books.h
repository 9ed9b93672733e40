/* A last defence against silent loss: sets a record against what the kernel has charged. */
#ifndef HPCPROF_RUNTIME_BOOKS_H
#define HPCPROF_RUNTIME_BOOKS_H

#include "src/format/record.h"

/* Finds the functions of MPI that rightly run uncounted. */
void books_learn_mpi(void);

/* For a whole record, before a ring buffer takes anything out of it. Enters the CPU time that its
 * samples do not explain, and whether MPI has run without our seeing the calls. */
void books_close(struct record *record);

#endif
