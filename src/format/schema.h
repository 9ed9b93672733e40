/* The on-disk layout that the writer and the reader share. */
#ifndef HPCPROF_FORMAT_SCHEMA_H
#define HPCPROF_FORMAT_SCHEMA_H

#include <endian.h>

#include "src/format/record.h"

#define FILE_MAGIC "HPCPROF\x1a"

/* What a rank's file starts with until its first record; then come its pid and its host. */
#define FILE_PLACEHOLDER "hpcprof started "

enum file_kind {
    FILE_OF_PROCESS = 1,
    FILE_MERGED = 2,
    FILE_TRACE = 3,
    FILE_TOPOLOGY = 4,
    FILE_OF_CHILDREN = 5, /* such files of one record each, end to end */
};

enum {
    FILE_MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = 16,  /* magic, version, kind */
    BLOCK_HEADER_BYTES = 12, /* tag, length of what follows, check of those two */
    TAG_BYTES = 4,
};

#define RECORD_TAG "RCRD"

struct field {
    size_t offset;
    uint64_t limit;      /* if not 0, a number is below this */
    enum section target; /* if not 0, the table whose row it names */
    char type;           /* 'n' for a number, 't' for text */
    bool is_sum;         /* over time, so that rows can be added and subtracted */
};

struct schema {
    const char *tag;
    size_t row_size;
    const struct field *fields;
    size_t field_count;
};

extern const struct schema schemas[SECTION_COUNT];

static inline uint32_t load_u32(const void *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static inline void store_u32(void *bytes, uint32_t value)
{
    value = htole32(value);
    memcpy(bytes, &value, sizeof value);
}

static inline uint32_t block_header_check(const void *header)
{
    return (uint32_t)hash_bytes(HASH_SEED, header, TAG_BYTES + sizeof(uint32_t));
}

/* `block_size` includes the header. */
static inline void block_header_fill(char *header, const char *tag, uint64_t block_size)
{
    memcpy(header, tag, TAG_BYTES);
    store_u32(header + TAG_BYTES, (uint32_t)(block_size - BLOCK_HEADER_BYTES));
    store_u32(header + TAG_BYTES + sizeof(uint32_t), block_header_check(header));
}

#endif
