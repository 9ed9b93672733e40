/* The run cut into slices of time, and what happened in each. */

/* In order. The times count from the launch. */
TABLE(SECTION_SLICES, slices, struct slice_row, "SLIC",
      FIELDS(
          KEY(start_ns)
          VALUE(end_ns)
      ))

/* A region's own time in a slice, or, with a function, that function's calls in the region. The
 * amounts are the slice's alone, not totals since the run began. */
TABLE(SECTION_SLICE_SUMS, slice_sums, struct slice_sum_row, "SSUM",
      FIELDS(
          KEY(slice, .refers_to = SECTION_SLICES)
          KEY(region, .refers_to = SECTION_REGIONS)
          VALUE(calls)
          VALUE(time_us)
          VALUE(bytes_sent)
          VALUE(bytes_received)
          TEXT(function)
      ))
