#include "src/runtime/base/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

bool descriptors_are_plentiful(void)
{
    struct rlimit limit;
    int lowest_free = open("/", O_PATH | O_CLOEXEC);
    if (lowest_free < 0)
        return false;
    close(lowest_free);
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)lowest_free < limit.rlim_cur / 4;
}

int descriptors_move_aside(int descriptor)
{
    enum { USUAL_START = 512 };
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, (int)SMALLER(limit.rlim_cur / 2, USUAL_START));
    close(descriptor);
    if (moved < 0 || (rlim_t)moved < limit.rlim_cur / 8 * 5)
        return moved;
    close(moved);
    return -1;
}
