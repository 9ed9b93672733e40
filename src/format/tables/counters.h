/* Counted events, and their counts by region. */
#ifndef HPCPROF_TABLES_COUNTERS_H
#define HPCPROF_TABLES_COUNTERS_H

enum event_unit {
    UNIT_COUNT,
    UNIT_NANOSECONDS,
};

#endif

TABLE(SECTION_EVENTS, events, struct event_row, "EVNT",
      FIELDS(
          VALUE(unit)
          VALUE(has_process_total)
          SUM(process_total)    /* over all threads, known to us or not */
          TEXT(name)
          TEXT(missing_because) /* empty if the event was counted */
      ))

TABLE(SECTION_COUNTS, counts, struct count_row, "CNTS",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS, .includes_children = true)
          KEY(event, .refers_to = SECTION_EVENTS)
          SUM(value)
          VALUE(exact)
      ))
