/* MPI's call sites, and their totals by message size and by peer. */
#ifndef HPCPROF_TABLES_CALLS_H
#define HPCPROF_TABLES_CALLS_H

#include <stdint.h>

/* Size class 0 holds calls that move no message; class 1 empty messages; class n > 1 those of at
 * most 2^(n-2) bytes. */
enum { SIZE_CLASS_NONE = 0, SIZE_CLASSES = 65 };

static inline uint64_t size_class_max_bytes(uint64_t size_class)
{
    return size_class < 2 ? 0 : UINT64_C(1) << (size_class - 2);
}

#endif

/* One function, called from one place, within one region. */
TABLE(SECTION_SITES, sites, struct site_row, "SITE",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS)
          CODE_ADDRESS
          VALUE(timed)
          VALUE(number) /* within its thread, as the trace names it */
          TEXT(function, .is_callee = true)
      ))

TABLE(SECTION_CALLS, calls, struct call_row, "CALL",
      FIELDS(
          KEY(site, .refers_to = SECTION_SITES)
          KEY(size_class, .below = SIZE_CLASSES)
          SUM(calls, .shows_activity = true)
          SUM(time_ns, .is_weight = true)
          SUM(bytes_sent)
          SUM(bytes_received)
          SUM(unknown_receives) /* never seen to complete, and so not in bytes_received */
      ))

TABLE(SECTION_PEERS, peers, struct peer_row, "PEER",
      FIELDS(
          KEY(site, .refers_to = SECTION_SITES)
          KEY(from, .below = LIMIT_RANKS)
          KEY(to, .below = LIMIT_RANKS)
          SUM(messages, .shows_activity = true)
          SUM(bytes)
      ),
      .given_up = GIVEN_UP_LAST)
