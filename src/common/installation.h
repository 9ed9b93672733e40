/* Our other files, found relative to the running program so that an installed tree can be moved. */
#ifndef HPCPROF_COMMON_INSTALLATION_H
#define HPCPROF_COMMON_INSTALLATION_H

#include "src/common/files.h"

bool installation_find_library(const char *file, char path[PATH_MAX]);
bool installation_find_hpcreport(char path[PATH_MAX]);

#endif
