/* What the levels of MPI_Pcontrol mean. */
#ifndef HPCPROF_RUNTIME_PCONTROL_H
#define HPCPROF_RUNTIME_PCONTROL_H

#include "src/runtime/calls/sites.h"

void pcontrol_apply(struct thread *thread, const struct site *caller, int level);

#endif
