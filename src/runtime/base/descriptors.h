/* Counters and samplers each take file descriptors for every thread. */
#ifndef HPCPROF_RUNTIME_DESCRIPTORS_H
#define HPCPROF_RUNTIME_DESCRIPTORS_H

#include "src/common/base.h"

/* Whether we can take another and still leave most of the limit to the program. */
bool descriptors_are_plentiful(void);

/* Moves a descriptor of ours above the low numbers that programs count on. Returns the new number,
 * or -1, with the descriptor closed, if that would leave the program too few. */
int descriptors_move_aside(int descriptor);

#endif
