/* The C library functions that we stand in front of, other than those for threads, forks, signals
 * and exits. */
#ifndef HPCPROF_RUNTIME_INTERPOSE_H
#define HPCPROF_RUNTIME_INTERPOSE_H

void interpose_start(void);

#endif
