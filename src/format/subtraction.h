/* The arithmetic of --ring-buffer. A process's sums only grow, so what happened within a window of
 * time is the present record less a baseline: the record as it was at the window's start. Rows move
 * as tables grow, so they are paired by their identities. Nothing here calls malloc. */
#ifndef HPCPROF_FORMAT_SUBTRACTION_H
#define HPCPROF_FORMAT_SUBTRACTION_H

#include "src/format/key_index.h"
#include "src/format/record.h"

/* For each row, a word that is unique in its table and is the same in the process's next record,
 * such as the address of what the row was made from. 0 for a row that is never subtracted. */
struct row_identities {
    const uintptr_t *of[SECTION_COUNT];
};

/* A call that is still open has a row of its own, which is gone once the call has ended. Its
 * identity tells it from the site's other calls by when it began, on any clock, and lets the
 * subtraction find the site afterwards. `site` is the site's identity. */
uintptr_t open_call_identity(uintptr_t site, uint64_t began_at);

struct baseline {
    const struct record *record; /* needs only the tables that have sums */
    struct row_identities identities;
    uint64_t taken_ns; /* since the launch */
};

/* Which of the moments at which baselines were taken is nearest to `window` before `now`. NO_ROW if
 * the run's start is nearer, so that there is nothing to subtract. All are on one clock. */
size_t nearest_baseline(const uint64_t *moments, size_t count, uint64_t run_start, uint64_t now,
                        uint64_t window);

/* Takes what came before the baseline out of the record, which must have its process's row. Rows
 * are removed, so its identities are of no use afterwards. `window_ns` is the length that the user
 * asked for. False if memory ran out, which leaves the record as it was. */
bool record_subtract(struct record *record, const struct row_identities *identities,
                     const struct baseline *baseline, uint64_t window_ns, struct key_index *index);

#endif
