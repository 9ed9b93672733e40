/* Takes the place of the real list in test_new_table, and adds one table to it. */
#include_next "src/format/tables/list.h"

// clang-format off
TABLE(SECTION_TRIALS, trials, struct trial_row, "TRY_",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS)
          CODE_ADDRESS
          TEXT(operation, .is_callee = true)
          DATA_ADDRESS(object_module, object_offset)
          SUM(calls, .shows_activity = true)
          SUM(time_ns)
          SUM(bytes)
      ),
      .given_up = GIVEN_UP_LAST)
// clang-format on
