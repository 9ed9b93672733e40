/* Checksums would stop nearly every plain mutation at the door, so most of these decode a record,
 * change its tables, and encode it again. Inputs stay ordinary files that hpcreport can be run on.
 */
#include <stdlib.h>
#include <zstd.h>

#include "src/format/reader.h"
#include "src/format/writer.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { TEXT_BYTES = 1100, ROWS_BYTES = 1 << 22 };

static uint64_t random_state;

static uint64_t below(uint64_t limit)
{
    return next_random(&random_state) % limit;
}

static uint64_t changed_number(uint64_t number)
{
    const uint64_t choices[] = {0,
                                below(8),
                                number + 1,
                                number - 1,
                                number ^ UINT64_C(1) << below(64),
                                UINT64_MAX >> below(64),
                                (UINT64_C(1) << below(64)) + below(2)};
    return choices[below(COUNT_OF(choices))];
}

static const char *changed_text(const char *text)
{
    static char changed[TEXT_BYTES + 1];
    size_t size = strnlen(text ? text : "", TEXT_BYTES);
    memmove(changed, text ? text : "", size);
    changed[below(8) ? LLVMFuzzerMutate((uint8_t *)changed, size, TEXT_BYTES) : 0] = '\0';
    return changed;
}

static void change_field(char *row, const struct field *field)
{
    if (field->type == 't')
        *(const char **)(row + field->offset) = changed_text(*(const char **)(row + field->offset));
    else
        *(uint64_t *)(row + field->offset) = changed_number(*(uint64_t *)(row + field->offset));
}

static void change_table(struct record *record)
{
    static uint64_t room[ROWS_BYTES / sizeof(uint64_t)];
    size_t section = below(SECTION_COUNT);
    while (!record->sections[section].count && below(16))
        section = below(SECTION_COUNT);
    const struct schema *schema = &schemas[section];
    size_t *count = &record->sections[section].count, size = schema->row_size;
    if ((*count + 1) * size > sizeof room)
        return;
    char *rows = (char *)room, *row = rows + below(*count + !*count) * size;
    if (*count)
        memcpy(rows, record->sections[section].rows, *count * size);
    else
        memset(rows, 0, size);
    record->sections[section].rows = rows;

    const struct field *field = &schema->fields[below(schema->field_count)];
    uint64_t way = *count ? below(8) : 0;
    if (way == 0)
        row = memmove(rows + (*count)++ * size, row, size);
    if (way == 1)
        *count = below(2) ? below(*count) : 0;
    for (size_t i = 0; way == 2 && i < *count; i++)
        change_field(rows + i * size, field);
    change_field(row, field);
}

static void add_changed_record(struct buffer *out, const char *bytes, size_t size)
{
    static struct reader *reader;
    static struct writer writer;
    struct record record;
    reader = reader ? reader : reader_create();
    if (reader_decode(reader, bytes, size, all_sections(), &record))
        return;
    change_table(&record);
    writer_add_record(&writer, out, &record);
}

static void add_block_header(struct buffer *out, const char *tag, size_t size)
{
    char header[BLOCK_HEADER_BYTES];
    block_header_fill(header, tag, size);
    buffer_append(out, header, sizeof header);
}

/* Changes the bytes of the record's first section, or of a later one, under their compression. */
static void add_garbled_record(struct buffer *out, const char *bytes, size_t size)
{
    static char plain[1 << 16], packed[1 << 17];
    size_t at = BLOCK_HEADER_BYTES, end = at;
    do {
        at = end;
        if (size - at < BLOCK_HEADER_BYTES)
            return;
        end = at + BLOCK_HEADER_BYTES + load_u32(bytes + at + TAG_BYTES);
    } while (end < size && below(8));
    size_t frame = at + BLOCK_HEADER_BYTES;
    size_t length = ZSTD_decompress(plain, sizeof plain, bytes + frame, SMALLER(end, size) - frame);
    if (end > size || ZSTD_isError(length))
        return;
    length = LLVMFuzzerMutate((uint8_t *)plain, length, sizeof plain);
    length = ZSTD_compress(packed, sizeof packed, plain, length, 1);
    add_block_header(out, RECORD_TAG, frame + length + size - end);
    buffer_append(out, bytes + BLOCK_HEADER_BYTES, at - BLOCK_HEADER_BYTES);
    add_block_header(out, bytes + at, BLOCK_HEADER_BYTES + length);
    buffer_append(out, packed, length);
    buffer_append(out, bytes + end, size - end);
}

/* Returns the size of a random whole record, or 0. */
static size_t choose_record(const char *bytes, size_t size, size_t *start)
{
    size_t chosen = 0, seen = 0, length;
    for (size_t at = FILE_HEADER_BYTES;
         at < size && !reader_measure_record(bytes + at, size - at, &length) && length <= size - at;
         at += length)
        if (below(++seen) == 0) {
            *start = at;
            chosen = length;
        }
    return chosen;
}

EXPORTED size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static struct buffer out;
    const char *bytes = (const char *)data;
    random_state = (seed + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
    size_t start = 0, length = choose_record(bytes, size, &start);
    uint64_t way = below(20);
    if (!length || way == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    buffer_clear(&out);
    buffer_append(&out, bytes, way == 1 ? start + length : start);
    (way < 17 ? add_changed_record : add_garbled_record)(&out, bytes + start, length);
    buffer_append(&out, bytes + start + length, size - start - length);
    if (out.failed || out.size > capacity)
        return size;
    memcpy(data, out.data, out.size);
    return out.size;
}
