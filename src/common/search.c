#include "src/common/search.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int why_not_runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

int search_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return path_format(path, "%s", name) ? why_not_runnable(path) : errno;
    const char *folders = getenv("PATH");
    for (folders = folders ? folders : "/bin:/usr/bin"; *folders;) {
        int length = (int)strcspn(folders, ":");
        if (length && path_format(path, "%.*s/%s", length, folders, name) &&
            !why_not_runnable(path))
            return 0;
        folders += length + (folders[length] == ':');
    }
    return *name && path_format(path, "./%s", name) ? why_not_runnable(path) : ENOENT;
}
