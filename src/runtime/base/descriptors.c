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
