/* The pause switch. A rank collects while nothing holds it; holds of one kind do not nest. */
#ifndef HPCPROF_RUNTIME_SWITCH_H
#define HPCPROF_RUNTIME_SWITCH_H

#include "src/format/record.h"

enum hold {
    HOLD_PROGRAM = 1 << 0,   /* the only one that the program can lift */
    HOLD_TIMER = 1 << 1,     /* --resume-after */
    HOLD_OPERATOR = 1 << 2,  /* --command pause */
    HOLD_STOPPED = 1 << 3,   /* never lifted */
    HOLD_LIFECYCLE = 1 << 4, /* starting up, inside MPI_Init or MPI_Finalize, or exiting */
};

/* Who moves the switch. */
enum actor {
    BY_LIFECYCLE,
    BY_START_PAUSED,
    BY_PCONTROL,
    BY_ITT,
    BY_RESUME_AFTER,
    BY_DURATION,
    BY_COMMAND,
    ACTORS,
};

void switch_hold(enum hold hold, enum actor actor);
void switch_lift(unsigned holds, enum actor actor);

/* What the actor has done. */
struct switch_row switch_history(enum actor actor);

/* Those of enum process_flag that are about pauses. */
uint64_t switch_process_flags(void);

#endif
