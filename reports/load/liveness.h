/* Whether a run's ranks are still there, as far as their files can tell. */
#ifndef HPCPROF_REPORTS_LIVENESS_H
#define HPCPROF_REPORTS_LIVENESS_H

#include "reports/load/run.h"

/* On this host the process is looked up. Elsewhere it counts as gone once several of its
 * checkpoints have failed to come. */
bool entry_may_be_live(const struct entry *entry);
bool run_may_be_live(const struct run *run);

/* Whether the process is gone without having written a last record, as after SIGKILL. */
bool entry_has_vanished(const struct run *run, const struct entry *entry);

/* By a signal, whether or not it could write a last record. */
bool entry_was_killed(const struct run *run, const struct entry *entry);

/* Whether every process has written its last record or vanished. */
bool run_has_ended(const struct run *run);

#endif
