/* The process's time, by how many of its threads were busy. */
TABLE(SECTION_CONCURRENCY, concurrency, struct concurrency_row, "CONC",
      FIELDS(
          KEY(threads)
          SUM(time_ns)
      ))
