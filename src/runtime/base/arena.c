#include "src/runtime/base/arena.h"

#include <errno.h>
#include <sys/mman.h>

#include "src/runtime/base/sharing.h"

enum {
    CHUNK_BYTES = 256 * 1024,
    LARGEST_IN_CHUNK = CHUNK_BYTES / 4,
    ALIGNMENT = 16,
    CACHE_LINE = 64
};

static bool ran_out;

static void *map_pages(size_t size)
{
    int saved_errno = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (pages != MAP_FAILED)
        return pages;
    POKE(ran_out, true);
    return NULL;
}

static void *take_from_chunk(struct arena *arena, size_t size)
{
    size_t padding = -(uintptr_t)arena->next % (size >= CACHE_LINE ? CACHE_LINE : ALIGNMENT);
    if (!arena->next || padding + size > arena->left) {
        char *chunk = map_pages(CHUNK_BYTES);
        if (!chunk)
            return NULL;
        arena->next = chunk;
        arena->left = CHUNK_BYTES;
        padding = 0;
    }
    char *memory = arena->next + padding;
    arena->next = memory + size;
    arena->left -= padding + size;
    return memory;
}

void *arena_take(struct arena *arena, size_t size)
{
    if (size > LARGEST_IN_CHUNK || arena->is_busy)
        return map_pages(size);
    arena->is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    void *memory = take_from_chunk(arena, size);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    arena->is_busy = false;
    return memory;
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_take(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

bool arena_ran_out(void)
{
    return PEEK(ran_out);
}
