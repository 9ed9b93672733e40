/* The window of --ring-buffer moves in steps, and whatever is kept for it is kept by the step. */
#ifndef HPCPROF_RUNTIME_RING_STEPS_H
#define HPCPROF_RUNTIME_RING_STEPS_H

/* Two more are kept than the window has: the open one, and one that the window still reaches into.
 */
enum { RING_STEPS = 10, RING_KEPT = RING_STEPS + 2 };

#endif
