#include "src/common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct file_traffic traffic;

struct file_traffic file_traffic(void)
{
    return (struct file_traffic){__atomic_load_n(&traffic.read, __ATOMIC_RELAXED),
                                 __atomic_load_n(&traffic.written, __ATOMIC_RELAXED)};
}

void file_traffic_forget(void)
{
    traffic = (struct file_traffic){0};
}

int file_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

ssize_t file_read(int descriptor, void *bytes, size_t size)
{
    ssize_t got = syscall(SYS_read, descriptor, bytes, size);
    __atomic_fetch_add(&traffic.read, (uint64_t)LARGER(got, 0), __ATOMIC_RELAXED);
    return got;
}

bool file_close(int descriptor)
{
    return syscall(SYS_close, descriptor) == 0;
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
    int descriptor = file_open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor >= 0) {
        ssize_t got;
        while ((got = file_read(descriptor, text + length, size - 1 - length)) > 0)
            length += (size_t)got;
        file_close(descriptor);
    }
    text[length] = '\0';
    return length;
}

bool file_write_all(int descriptor, const void *bytes, size_t size)
{
    const char *next = bytes;
    while (size > 0) {
        ssize_t written = syscall(SYS_write, descriptor, next, size);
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
                         ? file_open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW)
                         : -1;
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes, size);
    int cause = errno;
    if (!written && ftruncate(descriptor, (off_t)offset) == 0)
        errno = cause;
    return file_close(descriptor) && written;
}

bool file_add(const char *path, const void *bytes, size_t size, uint64_t *end)
{
    int descriptor = file_open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    /* Others may add as much again meanwhile. */
    bool written = is_within_size_limit(2 * ((uint64_t)lseek(descriptor, 0, SEEK_END) + size)) &&
                   file_write_all(descriptor, bytes, size);
    *end = (uint64_t)lseek(descriptor, 0, SEEK_CUR);
    return file_close(descriptor) && written;
}

bool file_replace(const char *path, const void *bytes, size_t size)
{
    if (!is_within_size_limit(size))
        return false;
    char draft[PATH_MAX];
    if (!path_format(draft, "%s.part", path))
        return false;
    int descriptor = file_open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, bytes, size);
    if (file_close(descriptor) && written && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool file_claim(const char *path)
{
    int descriptor = file_open(path, O_WRONLY | O_CREAT | O_EXCL);
    return descriptor >= 0 && file_close(descriptor);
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
