/* The pause switch. A rank collects while nothing holds it; holds of one kind do not nest. */
#ifndef HPCPROF_RUNTIME_SWITCH_H
#define HPCPROF_RUNTIME_SWITCH_H

#include "src/common/base.h"

enum hold {
    HOLD_PROGRAM = 1 << 0,   /* MPI_Pcontrol, ITT, --start-paused */
    HOLD_STOPPED = 1 << 1,   /* never lifted */
    HOLD_LIFECYCLE = 1 << 2, /* starting up, inside MPI_Init or MPI_Finalize, or exiting */
};

struct switch_history {
    uint64_t pauses, resumes;
    unsigned holds_used;
};

/* The rank starts under HOLD_LIFECYCLE and these further holds. */
void switch_start(unsigned holds);

void switch_hold(enum hold hold);
void switch_lift(enum hold hold);

struct switch_history switch_history(void);

#endif
