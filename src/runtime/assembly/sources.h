#ifndef HPCPROF_RUNTIME_ASSEMBLY_SOURCES_H
#define HPCPROF_RUNTIME_ASSEMBLY_SOURCES_H

/* Starts every source on the list. */
void sources_start_all(void);

#endif
