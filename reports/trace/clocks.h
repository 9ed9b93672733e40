/* Puts all ranks on one time axis. Ranks of one host share a clock. Hosts are aligned at the end of
 * the job's first collective of all ranks, which is good to about that call's latency. */
#ifndef HPCPROF_REPORTS_CLOCKS_H
#define HPCPROF_REPORTS_CLOCKS_H

#include "reports/load/run.h"

/* For each of the run's entries, when it was launched, counted from the earliest. The caller frees
 * it. */
uint64_t *clocks_align(const struct run *run);

#endif
