/* OpenMP's parallel constructs. */
TABLE(SECTION_PARALLEL, parallel, struct parallel_row, "OMPR",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS)
          CODE_ADDRESS
          VALUE(threads) /* the largest team */
          SUM(calls)
          SUM(time_ns)
          SUM(team_ns)   /* summed over its threads */
          SUM(wait_ns)   /* likewise */
          SUM(gain_ns)   /* of elapsed time: the wait, divided by the size of the team */
          SUM(mpi_ns)    /* of the thread that started it */
      ),
      .callee = "fork_call",
      .given_up = GIVEN_UP_LAST)
