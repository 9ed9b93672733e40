/* A forked child starts an empty profile of its own. */
#ifndef HPCPROF_RUNTIME_FORKS_H
#define HPCPROF_RUNTIME_FORKS_H

/* The first thing that the child does. */
void forks_start_in_child(void);

#endif
