/* MPI is given a stand-in for each of the user's callbacks. That is how a call that the user makes
 * inside another is told from one that MPI makes for itself: the return address cannot tell, since
 * a callback may end by jumping to MPI. */
#ifndef HPCPROF_PMPI_CALLBACKS_H
#define HPCPROF_PMPI_CALLBACKS_H

#include "src/common/base.h"

enum callback_kind {
    CALLBACK_PLAIN, /* of an attribute or a generalised request */
    CALLBACK_ERROR_HANDLER,
    CALLBACK_OPERATION, /* runs often, and is part of its reduction's time unless it calls MPI */
};

/* The function to register in place of the user's. */
uintptr_t callback_stand_in(uintptr_t function, enum callback_kind kind);

#endif
