/* Ranks on their hosts: what the placement, hosts and topology views share. */
#ifndef HPCPROF_REPORTS_MACHINE_H
#define HPCPROF_REPORTS_MACHINE_H

#include "reports/analysis/sheet.h"
#include "src/format/cpu_list.h"

/* A row for each rank, whose CPUs are those of all its threads. */
enum { KIND_PLACED_RANK, KIND_PLACED_THREAD };
enum { PLACED_HOST, PLACED_CPUS };
enum { PLACED_THREADS, PLACED_BUSY_THREADS };
enum { PLACED_PEAK_RSS, PLACED_ELAPSED, PLACED_STATISTICS };

void machine_add(struct fold *fold, struct profile *profile);

struct host {
    const char *key; /* its name */
    fold_rows ranks;
    ARRAY_OF(struct topology_row) cpus; /* one core for each CPU in use, if hwloc did not tell */
    bool has_topology;
};

/* The hosts, in order of their first rank. */
struct map machine_hosts(const struct sheet *sheet);
void machine_free(struct map *hosts);

struct footprint {
    struct cpu_list cpus, cores, caches, numa_nodes;
};

/* Adds what the listed CPUs belong to; NULL stands for all that the job was allowed. */
void machine_cover(const struct host *host, const char *cpus, struct footprint *footprint);

#endif
