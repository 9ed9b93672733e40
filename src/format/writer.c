#include "src/format/writer.h"

#define ZSTD_STATIC_LINKING_ONLY /* for a context in our own memory */
#include <zstd.h>

#include "src/format/schema.h"

/* Levels of zstd. The workspace cannot grow, so it is sized for a higher one than is used. */
enum { COMPRESSION_LEVEL = 1, HURRIED_LEVEL = -50, WORKSPACE_LEVEL = 3 };

void writer_add_header(struct buffer *out, enum file_kind kind)
{
    char header[FILE_HEADER_BYTES] = FILE_MAGIC;
    store_u32(header + FILE_VERSION_AT, FORMAT_VERSION);
    store_u32(header + FILE_KIND_AT, kind);
    buffer_append(out, header, sizeof header);
}

static char *put_number(char *at, uint64_t number)
{
    for (; UNLIKELY(number >= NUMBER_CONTINUES); number >>= NUMBER_BITS_PER_BYTE)
        *at++ = (char)(number | NUMBER_CONTINUES);
    *at++ = (char)number;
    return at;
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

static void add_text(struct buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

static void add_row(struct buffer *out, const struct schema *schema, const void *row)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].type == TYPE_NUMBER)
            add_numbers(out, number_at(row, column), 1);
        else
            add_text(out, text_or_empty(row, column));
}

/* A letter for each field, as a text. */
static void add_types(struct buffer *out, const struct schema *schema)
{
    for (size_t column = 0; column < schema->field_count; column++) {
        char letter = (char)schema->fields[column].type;
        buffer_append(out, &letter, 1);
    }
    buffer_append(out, "", 1);
}

static bool has_only_numbers(const struct schema *schema)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].type != TYPE_NUMBER)
            return false;
    return true;
}

static void add_table(struct buffer *out, const struct record *record, enum section section)
{
    const struct schema *schema = &schemas[section];
    uint64_t count = record->sections[section].count;
    add_types(out, schema);
    add_numbers(out, &count, 1);
    if (has_only_numbers(schema)) {
        /* The rows are then one array of numbers, which is much quicker for a trace. */
        add_numbers(out, record->sections[section].rows, count * schema->field_count);
        return;
    }
    for (size_t position = 0; position < count; position++)
        add_row(out, schema, row_at(record, section, position));
}

/* Leaves room for the header, which end_block() fills in once the length is known. */
static size_t begin_block(struct buffer *out)
{
    static const char blank[BLOCK_HEADER_BYTES];
    size_t start = out->size;
    buffer_append(out, blank, sizeof blank);
    return start;
}

static void end_block(struct buffer *out, size_t start, const char *tag)
{
    if (out->size - start > LIMIT_RECORD_BYTES)
        out->failed = true;
    if (!out->failed)
        block_header_fill(out->data + start, tag, out->size - start);
}

void writer_add_gap(struct buffer *out, uint64_t size)
{
    char headers[2 * BLOCK_HEADER_BYTES];
    block_header_fill(headers, RECORD_TAG, size);
    block_header_fill(headers + BLOCK_HEADER_BYTES, GAP_TAG, size - BLOCK_HEADER_BYTES);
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

/* Sets up the compressor on first use. NULL if memory ran out. */
static ZSTD_CCtx *context_of(struct writer *writer)
{
    if (writer->context)
        return writer->context;
    size_t size = ZSTD_estimateCCtxSize(WORKSPACE_LEVEL);
    char *workspace = buffer_reserve(&writer->workspace, size);
    writer->context = workspace ? ZSTD_initStaticCCtx(workspace, size) : NULL;
    if (!writer->context)
        return NULL;
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_compressionLevel,
                           writer->is_hurried ? HURRIED_LEVEL : COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_contentSizeFlag, 1);
    return writer->context;
}

static void add_section(struct writer *writer, struct buffer *out, const struct record *record,
                        enum section section)
{
    struct buffer *plain = &writer->plain;
    buffer_clear(plain);
    add_table(plain, record, section);
    size_t decoded_size = record->sections[section].count * schemas[section].row_size;
    if (plain->failed || plain->size > LIMIT_SECTION_BYTES || decoded_size > LIMIT_SECTION_BYTES)
        out->failed = true;
    size_t start = begin_block(out);
    add_compressed(out, writer->context, plain);
    end_block(out, start, schemas[section].tag);
}

void writer_add_record(struct writer *writer, struct buffer *out, const struct record *record)
{
    if (!context_of(writer))
        out->failed = true;
    size_t start = begin_block(out);
    for (int section = 0; section < SECTION_COUNT && !out->failed; section++)
        if (record->sections[section].count > 0)
            add_section(writer, out, record, section);
    end_block(out, start, RECORD_TAG);
}

void writer_free(struct writer *writer)
{
    buffer_free(&writer->plain);
    buffer_free(&writer->workspace);
    writer->context = NULL;
}
