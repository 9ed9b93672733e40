/* The layout on disk, which the writer and the reader share; docs/file-format.md has all of it. A
 * file is a header and then blocks. A record is a block, and holds a block for each table. */
#ifndef HPCPROF_FORMAT_ENCODING_H
#define HPCPROF_FORMAT_ENCODING_H

#include <endian.h>

#include "src/common/base.h"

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

/* A file's header: the magic, the format's version, the file's kind. */
enum { FILE_MAGIC_BYTES = 8, FILE_VERSION_AT = 8, FILE_KIND_AT = 12, FILE_HEADER_BYTES = 16 };

/* A block's header: a tag, the length of what follows the header, a check of those two. */
enum { TAG_BYTES = 4, BLOCK_LENGTH_AT = 4, BLOCK_CHECK_AT = 8, BLOCK_HEADER_BYTES = 12 };

#define RECORD_TAG "RCRD"
#define GAP_TAG "SKIP" /* of no table, so readers pass over it */

/* A number in a table is in LEB128: seven bits to a byte, the lowest first, with the eighth bit set
 * if more bytes follow. */
enum { NUMBER_BITS_PER_BYTE = 7, NUMBER_CONTINUES = 0x80, NUMBER_MAX_BYTES = 10 };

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
    return (uint32_t)hash_bytes(HASH_SEED, header, BLOCK_CHECK_AT);
}

/* `block_size` includes the header. */
static inline void block_header_fill(char *header, const char *tag, uint64_t block_size)
{
    memcpy(header, tag, TAG_BYTES);
    store_u32(header + BLOCK_LENGTH_AT, (uint32_t)(block_size - BLOCK_HEADER_BYTES));
    store_u32(header + BLOCK_CHECK_AT, block_header_check(header));
}

static inline bool block_has_tag(const char *header, const char *tag)
{
    return memcmp(header, tag, TAG_BYTES) == 0;
}

#endif
