/* Makes a record smaller when it would pass --data-limit. The caller takes step 0, 1, 2... until
 * the record fits. What matters least goes first:
 *
 * 1. The later half of the time slices, three times, and then the rest of them.
 * 2. The tables that are GIVEN_UP_BEFORE_FOLDING.
 * 3. Regions, sites and frames that hold less than a share of the elapsed time, which grows from
 *    1/65,536 to 1/4. They fold into (other), so that totals stay exact (folding.h).
 * 4. The tables that are GIVEN_UP_LAST, and all that can still be folded.
 *
 * It never calls malloc, so a dying process can still use it. */
#ifndef HPCPROF_FORMAT_SHRINK_H
#define HPCPROF_FORMAT_SHRINK_H

#include "src/format/folding.h"

/* The record must have its process's row. False past the last step, or if memory ran out. */
bool record_shrink(struct record *record, unsigned step, struct folding_memory *memory);

#endif
