/* Lock waits: calls that found their object taken, or that always block. */
TABLE(SECTION_LOCKS, locks, struct lock_row, "LOCK",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS)
          CODE_ADDRESS
          DATA_ADDRESS(object_module, object_offset)
          SUM(calls)
          SUM(wait_ns)
          TEXT(function, .is_callee = true)
      ),
      .given_up = GIVEN_UP_LAST)
