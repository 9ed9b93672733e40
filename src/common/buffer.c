#include "src/common/buffer.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 64 * 1024 };

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->failed)
        return NULL;
    if (buffer->data && size <= buffer->capacity - buffer->size)
        return buffer->data + buffer->size;

    size_t capacity = LARGER(FIRST_CAPACITY, 2 * (buffer->size + size));
    /* Mapped first, since TSan forgets an address's past only when it sees mmap. */
    void *data = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* UCX hooks the C library's mremap, which then fails at this. */
    if (data != MAP_FAILED && buffer->data &&
        syscall(SYS_mremap, buffer->data, buffer->capacity, capacity, MREMAP_MAYMOVE | MREMAP_FIXED,
                data) == -1) {
        munmap(data, capacity);
        data = MAP_FAILED;
    }
    if (data == MAP_FAILED) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    char *room = buffer_reserve(buffer, size);
    if (room) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

void buffer_free(struct buffer *buffer)
{
    if (buffer->data)
        munmap(buffer->data, buffer->capacity);
    *buffer = (struct buffer){0};
}
