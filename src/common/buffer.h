/* A growing byte array. It maps its own pages, so it is usable while the program holds the
 * allocator's lock. After a failed growth `failed` stays set and appends do nothing. */
#ifndef HPCPROF_COMMON_BUFFER_H
#define HPCPROF_COMMON_BUFFER_H

#include "src/common/base.h"

struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

/* Room for `size` more bytes, not yet counted in buffer->size; NULL on failure. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
/* Empties it, and forgets a failure. */
static inline void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

/* Releases the pages and leaves an empty, usable buffer. */
void buffer_free(struct buffer *buffer);

#endif
