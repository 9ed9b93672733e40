/* The ways in which a program's image can end: exit, _exit, quick_exit, daemon, exec, and Go's own.
 * Each leads to ending.h. */
#ifndef HPCPROF_RUNTIME_EXITS_H
#define HPCPROF_RUNTIME_EXITS_H

void exits_start(void);

#endif
