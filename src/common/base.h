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
#define NS_PER_MILLISECOND UINT64_C(1000000)
#define NS_PER_MICROSECOND UINT64_C(1000)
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

/* 2^64 divided by the golden ratio. Its multiples spread evenly, whatever the pattern in them. */
#define GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* Another odd number with well-spread bits, for keys that an index multiplies by the first. */
#define MIXING_MULTIPLIER UINT64_C(0xd6e8feb86659fd93)

/* A place in a table of 2^bits entries. */
HOT_INLINE size_t hash_to_bits(uint64_t key, unsigned bits)
{
    return key * GOLDEN_MULTIPLIER >> (64 - bits);
}

static inline uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static inline uint64_t read_resolution_ns(clockid_t clock)
{
    struct timespec resolution = {0, 0};
    clock_getres(clock, &resolution);
    return (uint64_t)resolution.tv_nsec;
}

/* A state for next_random(), which must not be 0. */
static inline uint64_t random_seed(uint64_t any_number)
{
    return any_number | 1;
}

/* Xorshift. */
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

/* value * part / whole, without overflow; 0 if `whole` is. */
static inline uint64_t in_proportion(uint64_t value, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((unsigned __int128)value * part / whole) : 0;
}

static inline uint64_t round_down(uint64_t value, uint64_t step)
{
    return value - value % step;
}

static inline uint64_t round_up(uint64_t value, uint64_t step)
{
    return round_down(value + step - 1, step);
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
