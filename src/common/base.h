/* Compiler hints and one-line helpers that every part uses. */
#ifndef HPCPROF_COMMON_BASE_H
#define HPCPROF_COMMON_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT_INLINE static inline __attribute__((always_inline))
#define RARELY_CALLED __attribute__((cold, noinline))
#define EXPORTED __attribute__((visibility("default")))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

#define NS_PER_SECOND UINT64_C(1000000000)
#define HASH_SEED UINT64_C(0xcbf29ce484222325)

/* FNV-1a. Run ids and section headers store its value, so it must not change. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): bytes of words */
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(HASH_SEED, text, strlen(text));
}

static inline uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t read_resolution_ns(clockid_t clock)
{
    struct timespec resolution = {0, 0};
    clock_getres(clock, &resolution);
    return (uint64_t)resolution.tv_nsec;
}

/* Xorshift; the state must not be 0. */
static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

static inline uint64_t seconds_to_ns(double seconds)
{
    return (uint64_t)(seconds * (double)NS_PER_SECOND);
}

/* a - b, or 0 where two clocks disagree by a few ticks. */
static inline uint64_t difference(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static inline const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

#endif
