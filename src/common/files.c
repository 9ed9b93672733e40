#include "src/common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct file_traffic traffic;

struct file_traffic file_traffic(void)
{
    return (struct file_traffic){__atomic_load_n(&traffic.read, __ATOMIC_RELAXED),
                                 __atomic_load_n(&traffic.written, __ATOMIC_RELAXED)};
}

void file_count_read(size_t bytes)
{
    __atomic_fetch_add(&traffic.read, bytes, __ATOMIC_RELAXED);
}

bool path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

size_t file_read_text(const char *path, char *text, size_t size)
{
    size_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0) {
        ssize_t got;
        while ((got = read(descriptor, text + length, size - 1 - length)) > 0)
            length += (size_t)got;
        close(descriptor);
    }
    file_count_read(length);
    text[length] = '\0';
    return length;
}

bool file_write_all(int descriptor, const void *bytes, size_t size)
{
    const char *next = bytes;
    while (size > 0) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        __atomic_fetch_add(&traffic.written, (uint64_t)written, __ATOMIC_RELAXED);
        next += written;
        size -= (size_t)written;
    }
    return true;
}

/* A write past the limit would raise SIGXFSZ, which kills the program. */
static bool is_within_size_limit(uint64_t size)
{
    struct rlimit limit;
    errno = EFBIG;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

bool file_append(const char *path, uint64_t offset, const void *bytes, size_t size)
{
    int descriptor = is_within_size_limit(offset + size)
                         ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666)
                         : -1;
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes, size);
    int cause = errno;
    if (!written && ftruncate(descriptor, (off_t)offset) == 0)
        errno = cause;
    return close(descriptor) == 0 && written;
}

bool file_replace(const char *path, const void *bytes, size_t size)
{
    if (!is_within_size_limit(size))
        return false;
    char draft[PATH_MAX];
    if (!path_format(draft, "%s.part", path))
        return false;
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes, size);
    if (close(descriptor) == 0 && written && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool file_claim(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor >= 0 && close(descriptor) == 0;
}

bool folder_create(const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    char parent[PATH_MAX];
    if (errno != ENOENT || !path_format(parent, "%s", path))
        return false;
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}
