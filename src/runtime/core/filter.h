/* --only-region and --skip-region. Whether a path is collected never changes, so it is decided
 * once, when its node is made. */
#ifndef HPCPROF_RUNTIME_FILTER_H
#define HPCPROF_RUNTIME_FILTER_H

#include "src/common/base.h"

struct region;

bool filter_is_on(void);

/* Sets `muted` and its reasons from the region's path. */
void filter_classify(struct region *region);

/* Notes the listed regions that no thread has entered. */
void filter_note_unused(void);

#endif
