/* Holds the pieces of trace that were found against what each process's record says it wrote.
 *
 * A process numbers its pieces from 1, and its files from 0. Its record names the first and the
 * last of each that were on disk when it was written. Later pieces may follow, the last of them
 * torn by a kill, and until a ring buffer's process ends it drops the oldest. */
#ifndef HPCPROF_REPORTS_PIECES_H
#define HPCPROF_REPORTS_PIECES_H

#include "reports/load/run.h"

/* The files are read in no order, so a record can be newer than what was seen of its trace. This
 * adds the pieces that it names, from the files beside it. The whole team calls it. */
void pieces_look_again(const struct run *run, entries *found);

/* For a record that has been written again since the run was opened: adds its newer pieces. */
void pieces_find_newer(const struct run *run, const struct entry *process,
                       const struct process_row *now, entries *found);

/* Forgets what a ring buffer has dropped since an earlier merge, and names what is damaged. */
void pieces_settle(struct run *run);

#endif
