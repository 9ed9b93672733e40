/* Who paused and resumed the collection, and the moments that were marked. */
#ifndef HPCPROF_TABLES_HISTORY_H
#define HPCPROF_TABLES_HISTORY_H

enum mark_kind { MARK_NAMED, MARK_PAUSE, MARK_RESUME };

#endif

/* Always of the whole run, whatever a ring buffer's window. */
TABLE(SECTION_SWITCHES, switches, struct switch_row, "SWCH",
      FIELDS(
          VALUE(pauses)
          VALUE(resumes)
          VALUE(stops)
          TEXT(actor)
      ))

TABLE(SECTION_MARKS, marks, struct mark_row, "MARK",
      FIELDS(
          VALUE(time_ns, .moment_unit_ns = 1)
          KEY(kind, .below = MARK_RESUME + 1)
          TEXT(name)
      ),
      .given_up = GIVEN_UP_BEFORE_FOLDING)
