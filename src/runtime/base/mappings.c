#include "src/runtime/base/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/common/files.h"
#include "src/common/text.h"
#include "src/runtime/base/valgrind.h"

/* Valgrind answers rt_sigprocmask itself, and with a warning. This futex operation compares the
 * word, and then wakes and moves no waiter. */
static RARELY_CALLED bool is_readable_under_valgrind(uintptr_t address)
{
    static uint32_t nowhere;
    valgrind_mute();
    bool is_readable = syscall(SYS_futex, address - address % sizeof nowhere,
                               FUTEX_CMP_REQUEUE_PRIVATE, 0L, 0L, &nowhere, 0L) == 0 ||
                       errno == EAGAIN;
    valgrind_unmute();
    return is_readable;
}

/* The kernel reads the set before it notices that the operation is invalid. */
bool mapping_is_readable(uintptr_t address)
{
    if (UNLIKELY(valgrind_is_running()))
        return is_readable_under_valgrind(address);
    return address && syscall(SYS_rt_sigprocmask, ~0, address, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

/* Sanitizers replace memcpy, and would object to a read of a stale frame or of a red zone. TSan
 * delays signals, so under it all frames are stale. */
__attribute__((no_sanitize_thread)) static void copy_unwatched(unsigned char *copy,
                                                               uintptr_t address, size_t size)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) word;
    for (size_t at = 0; at < size; at += sizeof(word))
        *(word *)(copy + at) = *(const volatile word *)(address + at);
    valgrind_mark_defined(copy, size);
}

static bool check_page(struct checked_pages *checked, uintptr_t page)
{
    for (size_t i = 0; i < SMALLER(checked->count, COUNT_OF(checked->numbers)); i++)
        if (checked->numbers[i] == page)
            return true;
    if (!mapping_is_readable(page * PAGE_BYTES))
        return false;
    checked->numbers[checked->count++ % COUNT_OF(checked->numbers)] = page;
    return true;
}

bool mapping_copy(struct checked_pages *checked, void *copy, uintptr_t address, size_t size)
{
    uintptr_t first = address / PAGE_BYTES, last = (address + size - 1) / PAGE_BYTES;
    if (!first || !check_page(checked, first) || (last != first && !check_page(checked, last)))
        return false;
    copy_unwatched(copy, address, size);
    return true;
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
    int maps = file_open("/proc/self/maps", O_RDONLY);
    bool found = false;
    size_t kept = 0;
    mapping->path[0] = '\0';
    for (ssize_t got;
         !found && maps >= 0 && (got = file_read(maps, text + kept, sizeof text - kept)) > 0;) {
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
        file_close(maps);
    return found;
}
