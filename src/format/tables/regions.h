/* Each thread's tree of regions. */
#ifndef HPCPROF_TABLES_REGIONS_H
#define HPCPROF_TABLES_REGIONS_H

enum region_kind {
    REGION_ROOT, /* one for each thread: its own parent */
    REGION_NESTED,
    REGION_OVERLAPPED, /* beside the thread's other regions: not part of its parent's time */
};

#endif

/* A parent comes before its children. */
TABLE(SECTION_REGIONS, regions, struct region_row, "REGN",
      FIELDS(
          KEY(thread, .refers_to = SECTION_THREADS)
          KEY(parent, .refers_to = SECTION_REGIONS)
          KEY(kind, .below = REGION_OVERLAPPED + 1)
          SUM(calls)
          VALUE(threads)
          SUM(time_ns)
          SUM(self_ns)
          SUM(overlapped_mpi_ns) /* calls belong to nested regions, so this kind has its own sum */
          SUM(overhead_ns)       /* what measuring the calls cost */
          TEXT(domain)
          TEXT(name)
      ))
