/* The evidence from which the report estimates how much of MPI's time was waiting. */
#ifndef HPCPROF_TABLES_WAITS_H
#define HPCPROF_TABLES_WAITS_H

enum blocked_kind { BLOCKED_ON_ONE, BLOCKED_ON_SEVERAL, BLOCKED_IN_COLLECTIVE };

/* A call that waited for several peers is shared among them, so calls are counted in parts. This
 * many make a whole one. */
enum { BLOCKED_CALL = 720 };

enum instance_row_flag {
    INSTANCE_IN_SAMPLE = 1 << 0, /* all members keep it; otherwise it is an extreme of this rank */
    INSTANCE_COLLECTED = 1 << 1, /* otherwise it only tells when this rank came */
    INSTANCE_UNSYNCHRONISED = 1 << 2, /* some members may leave before the last has come */
};

#endif

/* Point-to-point calls of 5 microseconds or more, by peer and total size; or all of a site's
 * collectives. */
TABLE(SECTION_BLOCKED, blocked, struct blocked_row, "BLKD",
      FIELDS(
          KEY(site, .refers_to = SECTION_SITES)
          KEY(kind, .below = BLOCKED_IN_COLLECTIVE + 1)
          KEY(peer, .below = LIMIT_RANKS)
          KEY(size_class, .below = SIZE_CLASSES)
          SUM(calls, .shows_activity = true)
          SUM(time_ns)
          SUM(bytes)
          VALUE(shortest_ns)
          SUM(bytes_sent) /* of `bytes` */
          SUM(messages)   /* in parts, like calls; 0 if neither of these two was recorded */
      ),
      .given_up = GIVEN_UP_LAST)

/* One collective call. */
TABLE(SECTION_INSTANCES, instances, struct instance_row, "INST",
      FIELDS(
          KEY(site, .refers_to = SECTION_SITES)
          KEY(number)          /* the same on all its members */
          VALUE(members)
          VALUE(flags)         /* of enum instance_row_flag */
          VALUE(blocked_ns)
          VALUE(overlapped_ns) /* between a nonblocking call and its wait */
          VALUE(work_us)       /* outside MPI since the communicator's last collective */
          VALUE(ended_ms, .moment_unit_ns = NS_PER_SECOND / 1000)
      ),
      .given_up = GIVEN_UP_BEFORE_FOLDING)
