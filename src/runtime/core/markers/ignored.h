/* Notes about markers that were ignored. A loop can make such a mistake under thousands of names,
 * which would crowd out every other note; so each kind of mistake gets two notes at most. */
#ifndef HPCPROF_RUNTIME_IGNORED_H
#define HPCPROF_RUNTIME_IGNORED_H

#include "src/common/base.h"

struct ignored_kind {
    const char *further; /* the note for all cases after the first */
    uint64_t first_case; /* 1 more than it */
    bool has_further;
};

/* Whether the caller is to note this case. It is any number that tells cases apart. */
bool ignored_is_first(struct ignored_kind *kind, uint32_t this_case);

#endif
