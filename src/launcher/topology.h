/* The host's cores, caches and NUMA nodes, from hwloc. */
#ifndef HPCPROF_LAUNCHER_TOPOLOGY_H
#define HPCPROF_LAUNCHER_TOPOLOGY_H

#include "src/format/record.h"

/* Sets record->topology to rows that the caller frees; none if hwloc cannot tell. */
void topology_read(struct record *record);

/* Stores it in the run's folder, unless another rank of this host has come first. */
void topology_store(const char *run_folder);

#endif
