/* Options that are each valid, but of which one would be ignored, or nothing be measured. */
#ifndef HPCPROF_LAUNCHER_COMBINATIONS_H
#define HPCPROF_LAUNCHER_COMBINATIONS_H

#include "src/common/settings.h"

/* Refuses them. `operands` are the words after the options. */
void combinations_check(const struct settings *settings, const struct option_parser *parser,
                        char **operands);

#endif
