/* Folds the regions, sites and frames that hold little time into (other), and keeps all totals.
 *
 * Other tables, and the trace, name these rows by their positions, so no row is removed. Of each
 * group that is folded together, the first row becomes the (other) and stands in for the rest,
 * which are blanked and compress to almost nothing. Every reference is then pointed at its row's
 * stand-in. That leaves many rows of other tables with the same keys, and merging those is what
 * saves the most. */
#ifndef HPCPROF_FORMAT_FOLDING_H
#define HPCPROF_FORMAT_FOLDING_H

#include "src/format/key_index.h"
#include "src/format/record.h"

/* Starts zeroed, and is kept from one use to the next. It does not come from malloc. */
struct folding_memory {
    struct key_index index;
    struct buffer stand_ins, weights;
};

/* A record may be folded again, at a higher threshold. False if memory ran out, which leaves the
 * record as it was. */
bool record_fold_below(struct record *record, uint64_t threshold_ns, struct folding_memory *memory);

#endif
