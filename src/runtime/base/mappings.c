#include "src/runtime/base/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/common/text.h"

/* The kernel reads the set before it notices that the operation is invalid. */
bool mapping_is_readable(uintptr_t address)
{
    return address && syscall(SYS_rt_sigprocmask, ~0, address, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

/* A line is "start-end permissions offset device inode path". */
static bool read_line(char *line, uintptr_t address, struct mapping *mapping)
{
    mapping->start = strtoul(line, &line, 16);
    mapping->end = strtoul(line + 1, &line, 16);
    const char *path = strchr(line, '/');
    if (path && strtoul(line + strlen(" rwxp "), NULL, 16) == 0) {
        mapping->file_start = mapping->start;
        text_copy(mapping->path, sizeof mapping->path, path);
    }
    if (address < mapping->start || address >= mapping->end)
        return false;
    if (!path || strcmp(path, mapping->path) != 0)
        mapping->file_start = 0;
    return true;
}

bool mapping_find(uintptr_t address, struct mapping *mapping)
{
    static char text[2 * PATH_MAX];
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    bool found = false;
    size_t kept = 0;
    mapping->path[0] = '\0';
    for (ssize_t got;
         !found && maps >= 0 && (got = read(maps, text + kept, sizeof text - kept)) > 0;) {
        file_count_read((size_t)got);
        char *line = text, *end = text + kept + got;
        for (char *newline; !found && (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            *newline = '\0';
            found = read_line(line, address, mapping);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    if (maps >= 0)
        close(maps);
    return found;
}
