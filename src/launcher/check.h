/* --check: what can be measured on this machine, why the rest cannot, and what would enable it. */
#ifndef HPCPROF_LAUNCHER_CHECK_H
#define HPCPROF_LAUNCHER_CHECK_H

#include "src/common/settings.h"

void check_print(const struct settings *settings);

#endif
