/* --repeat: each repetition is one rank of a job that runs one rank at a time. */
#ifndef HPCPROF_LAUNCHER_REPEAT_H
#define HPCPROF_LAUNCHER_REPEAT_H

#include "src/common/settings.h"

/* Returns once in each child, ready to become the program. The parent stops at the first
 * repetition that fails, and ends as the last one did. */
void repeat_in_children(const struct settings *settings, char **typed, char **typed_end,
                        bool profiled);

#endif
