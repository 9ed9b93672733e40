/* How MPI changes the life of a process: it becomes a rank, and the measured span moves to between
 * MPI_Init and MPI_Finalize. */
#ifndef HPCPROF_RUNTIME_MPI_SPAN_H
#define HPCPROF_RUNTIME_MPI_SPAN_H

#include "src/common/base.h"

/* Makes the process a rank. With sessions there is no MPI_Init, and the span is the process's. */
void mpi_span_join(void);
bool mpi_span_has_joined(void);

/* What MPI tells about the process. */
void mpi_span_identify(int rank, int size, const char *library);

void mpi_span_enter_init(void);
void mpi_span_leave_init(bool succeeded);
void mpi_span_enter_finalize(void);
void mpi_span_leave_finalize(void);

/* Ends the measured span, at MPI_Finalize or else at the end of the process. Call it aside. */
void mpi_span_close(void);

void mpi_span_forget_in_child(void);

#endif
