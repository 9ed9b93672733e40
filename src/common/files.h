/* File operations. None allocates, and none is a point at which a thread can be cancelled; each
 * returns false with errno set on failure. */
#ifndef HPCPROF_COMMON_FILES_H
#define HPCPROF_COMMON_FILES_H

#include <limits.h>
#include <sys/types.h>

#include "src/common/base.h"

/* Like open, read and close. The descriptor does not survive an exec. */
int file_open(const char *path, int flags);
ssize_t file_read(int descriptor, void *bytes, size_t size);
bool file_close(int descriptor);

/* Formats a path, refusing one that does not fit. */
bool path_format(char path[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);

/* Reads at most size - 1 bytes and terminates them. Returns their number: 0 on failure. */
size_t file_read_text(const char *path, char *text, size_t size);

bool file_write_all(int descriptor, const void *bytes, size_t size);

/* Writes beside `path`, then renames: a reader sees the old content or the new, whole. */
bool file_replace(const char *path, const void *bytes, size_t size);

/* Writes at `offset`, the end of the file. On failure the file is left as it was. */
bool file_append(const char *path, uint64_t offset, const void *bytes, size_t size);

/* Adds to a file that other processes of this host add to as well, and says where the bytes end. */
bool file_add(const char *path, const void *bytes, size_t size, uint64_t *end);

/* Creates an empty file. Of all processes that try, exactly one succeeds. */
bool file_claim(const char *path);

/* The bytes that these functions have moved, which are not the program's. */
struct file_traffic {
    uint64_t read, written;
};

struct file_traffic file_traffic(void);
void file_traffic_forget(void);

/* Like mkdir -p. */
bool folder_create(const char *path);

#endif
