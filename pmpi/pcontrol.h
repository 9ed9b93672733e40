/* What the levels of MPI_Pcontrol mean. */
#ifndef HPCPROF_PMPI_PCONTROL_H
#define HPCPROF_PMPI_PCONTROL_H

#include "src/runtime/core/sites.h"

void pcontrol_apply(struct thread *thread, const struct site *caller, int level);

#endif
