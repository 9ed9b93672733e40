#include "src/common/installation.h"

#include <stdlib.h>

static bool find_beside(const char *folder, const char *file, char path[PATH_MAX])
{
    char program[PATH_MAX], candidate[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return false;
    *strrchr(program, '/') = '\0';
    return path_format(candidate, "%s/%s/%s", program, folder, file) && realpath(candidate, path);
}

/* The second place is libtool's, in a build tree. */
bool installation_find_library(const char *file, char path[PATH_MAX])
{
    return find_beside(BIN_TO_LIBRARIES, file, path) || find_beside(".libs", file, path);
}

bool installation_find_hpcreport(char path[PATH_MAX])
{
    return find_beside(".", HPCREPORT_NAME, path);
}
