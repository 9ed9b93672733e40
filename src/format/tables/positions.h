/* Where each thread was when the record was written. */
#ifndef HPCPROF_TABLES_POSITIONS_H
#define HPCPROF_TABLES_POSITIONS_H

enum position_direction { POSITION_NO_MESSAGE, POSITION_SENDS, POSITION_RECEIVES };

/* A peer or a tag is one of the first two, or else its value plus the third. */
enum { POSITION_UNKNOWN, POSITION_ANY, POSITION_FIRST_VALUE };

#endif

TABLE(SECTION_POSITIONS, positions, struct position_row, "POSN",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS)
          CODE_ADDRESS
          VALUE(duration_ns)                /* in the call, or else in the region */
          TEXT(function, .is_callee = true) /* empty outside MPI */

          /* The message that the call waits for. The peer is a world rank. */
          VALUE(direction, .below = POSITION_RECEIVES + 1)
          VALUE(peer, .below = LIMIT_RANKS + POSITION_FIRST_VALUE)
          VALUE(tag)
      ))
