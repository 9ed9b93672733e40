/* The window of --ring-buffer moves in steps, and whatever is kept for it is kept by the step. */
#ifndef HPCPROF_RUNTIME_RING_STEPS_H
#define HPCPROF_RUNTIME_RING_STEPS_H

/* Enough are kept for one to lie on each side of the window's start. */
enum { RING_STEPS = 10, RING_KEPT = RING_STEPS + 2 };

#endif
