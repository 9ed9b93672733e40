#include "src/format/writer.h"

#define ZSTD_STATIC_LINKING_ONLY /* for a context in our own memory */
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1, NUMBER_MAX_BYTES = 10 };

void writer_add_header(struct buffer *out, enum file_kind kind)
{
    char header[FILE_HEADER_BYTES] = FILE_MAGIC;
    store_u32(header + FILE_MAGIC_BYTES, FORMAT_VERSION);
    store_u32(header + FILE_MAGIC_BYTES + sizeof(uint32_t), kind);
    buffer_append(out, header, sizeof header);
}

static void add_number(struct buffer *out, uint64_t number)
{
    unsigned char bytes[NUMBER_MAX_BYTES];
    size_t length = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[length++] = (unsigned char)(number | 0x80);
    bytes[length++] = (unsigned char)number;
    buffer_append(out, bytes, length);
}

static void add_text(struct buffer *out, const char *text)
{
    buffer_append(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_table(struct buffer *out, const struct schema *schema, const char *rows,
                      size_t count)
{
    for (size_t i = 0; i < schema->field_count; i++)
        buffer_append(out, &schema->fields[i].type, 1);
    add_text(out, "");
    add_number(out, count);
    for (const char *row = rows; count-- > 0; row += schema->row_size)
        for (size_t i = 0; i < schema->field_count; i++) {
            const void *value = row + schema->fields[i].offset;
            if (schema->fields[i].type == 'n')
                add_number(out, *(const uint64_t *)value);
            else
                add_text(out, *(const char *const *)value);
        }
}

static size_t begin_block(struct buffer *out)
{
    static const char blank[BLOCK_HEADER_BYTES];
    size_t start = out->size;
    buffer_append(out, blank, sizeof blank);
    return start;
}

static void end_block(struct buffer *out, size_t start, const char *tag)
{
    out->failed |= out->size - start > LIMIT_RECORD_BYTES;
    if (out->failed)
        return;
    char *header = out->data + start;
    memcpy(header, tag, TAG_BYTES);
    store_u32(header + TAG_BYTES, (uint32_t)(out->size - start - BLOCK_HEADER_BYTES));
    store_u32(header + TAG_BYTES + sizeof(uint32_t), block_header_check(header));
}

static void add_compressed(struct buffer *out, ZSTD_CCtx *context, const struct buffer *plain)
{
    size_t bound = ZSTD_compressBound(plain->size);
    char *room = buffer_reserve(out, bound);
    if (!room)
        return;
    size_t size = ZSTD_compress2(context, room, bound, plain->data, plain->size);
    if (ZSTD_isError(size))
        out->failed = true;
    else
        out->size += size;
}

void writer_add_record(struct buffer *out, const struct record *record)
{
    struct buffer workspace = {0}, plain = {0};
    size_t workspace_size = ZSTD_estimateCCtxSize(COMPRESSION_LEVEL + 2);
    char *memory = buffer_reserve(&workspace, workspace_size);
    ZSTD_CCtx *context = memory ? ZSTD_initStaticCCtx(memory, workspace_size) : NULL;
    out->failed |= !context;
    if (context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        ZSTD_CCtx_setParameter(context, ZSTD_c_contentSizeFlag, 1);
    }

    size_t record_start = begin_block(out);
    for (int section = 0; section < SECTION_COUNT && !out->failed; section++) {
        const struct schema *schema = &schemas[section];
        size_t count = record->sections[section].count;
        if (count == 0)
            continue;
        plain.size = 0;
        add_table(&plain, schema, record->sections[section].rows, count);
        out->failed |= plain.failed || plain.size > LIMIT_SECTION_BYTES ||
                       count > LIMIT_SECTION_BYTES / schema->row_size;
        size_t section_start = begin_block(out);
        add_compressed(out, context, &plain);
        end_block(out, section_start, schema->tag);
    }
    end_block(out, record_start, RECORD_TAG);
    buffer_free(&plain);
    buffer_free(&workspace);
}
