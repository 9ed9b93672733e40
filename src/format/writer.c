#include "src/format/writer.h"

#define ZSTD_STATIC_LINKING_ONLY /* for a context in our own memory */
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1, HURRIED_LEVEL = -50, NUMBER_MAX_BYTES = 10 };

void writer_add_header(struct buffer *out, enum file_kind kind)
{
    char header[FILE_HEADER_BYTES] = FILE_MAGIC;
    store_u32(header + FILE_MAGIC_BYTES, FORMAT_VERSION);
    store_u32(header + FILE_MAGIC_BYTES + sizeof(uint32_t), kind);
    buffer_append(out, header, sizeof header);
}

static char *put_number(char *at, uint64_t number)
{
    for (; UNLIKELY(number >= 0x80); number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

/* Whether the rows in memory are just the numbers to write, in order; the trace's are. */
static bool is_flat(const struct schema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].type != 'n' || schema->fields[i].offset != i * sizeof(uint64_t))
            return false;
    return true;
}

static void add_numbers(struct buffer *out, const uint64_t *numbers, size_t count)
{
    char *at = buffer_reserve(out, count * NUMBER_MAX_BYTES);
    if (!at)
        return;
    for (size_t i = 0; i < count; i++)
        at = put_number(at, numbers[i]);
    out->size = (size_t)(at - out->data);
}

static void add_row(struct buffer *out, const struct schema *schema, const char *row)
{
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        const char *text = field->type == 't' ? *(const char *const *)(row + field->offset) : NULL;
        if (field->type == 'n')
            add_numbers(out, (const uint64_t *)(row + field->offset), 1);
        else
            buffer_append(out, text ? text : "", text ? strlen(text) + 1 : 1);
    }
}

static void add_table(struct buffer *out, const struct schema *schema, const char *rows,
                      size_t count)
{
    for (size_t i = 0; i < schema->field_count; i++)
        buffer_append(out, &schema->fields[i].type, 1);
    add_numbers(out, (uint64_t[]){0, count}, 2);
    if (is_flat(schema))
        add_numbers(out, (const uint64_t *)rows, count * schema->field_count);
    else
        for (size_t i = 0; i < count; i++)
            add_row(out, schema, rows + i * schema->row_size);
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
    if (!out->failed)
        block_header_fill(out->data + start, tag, out->size - start);
}

void writer_add_gap(struct buffer *out, uint64_t size)
{
    char headers[2 * BLOCK_HEADER_BYTES];
    block_header_fill(headers, RECORD_TAG, size);
    block_header_fill(headers + BLOCK_HEADER_BYTES, "SKIP", size - BLOCK_HEADER_BYTES);
    buffer_append(out, headers, sizeof headers);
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

static ZSTD_CCtx *context_of(struct writer *writer)
{
    size_t size = ZSTD_estimateCCtxSize(COMPRESSION_LEVEL + 2);
    if (writer->context || !buffer_reserve(&writer->workspace, size) ||
        !(writer->context = ZSTD_initStaticCCtx(writer->workspace.data, size)))
        return writer->context;
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_compressionLevel,
                           writer->is_hurried ? HURRIED_LEVEL : COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_contentSizeFlag, 1);
    return writer->context;
}

void writer_add_record(struct writer *writer, struct buffer *out, const struct record *record)
{
    ZSTD_CCtx *context = context_of(writer);
    struct buffer *plain = &writer->plain;
    out->failed |= !context;
    size_t record_start = begin_block(out);
    for (int section = 0; section < SECTION_COUNT && !out->failed; section++) {
        const struct schema *schema = &schemas[section];
        size_t count = record->sections[section].count;
        if (count == 0)
            continue;
        buffer_clear(plain);
        add_table(plain, schema, record->sections[section].rows, count);
        out->failed |= plain->failed || plain->size > LIMIT_SECTION_BYTES ||
                       count > LIMIT_SECTION_BYTES / schema->row_size;
        size_t section_start = begin_block(out);
        add_compressed(out, context, plain);
        end_block(out, section_start, schema->tag);
    }
    end_block(out, record_start, RECORD_TAG);
}

void writer_free(struct writer *writer)
{
    buffer_free(&writer->plain);
    buffer_free(&writer->workspace);
    writer->context = NULL;
}
