/* The ways in which a program's image can end without running destructors. */
#ifndef HPCPROF_RUNTIME_ENDINGS_H
#define HPCPROF_RUNTIME_ENDINGS_H

void endings_start(void);

#endif
