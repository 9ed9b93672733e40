/* Checksums would stop nearly every plain mutation at the door, so most of these decode a record,
 * change its tables, and encode it again. Inputs stay ordinary files that hpcreport can be run on.
 */
#include <stdlib.h>
#include <zstd.h>

#include "src/format/reader.h"
#include "src/format/schema.h"
#include "src/format/writer.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { TEXT_BYTES = 1100, ROWS_BYTES = 1 << 22 }; /* a text may pass LIMIT_NAME_BYTES */

static uint64_t random_state;

static uint64_t below(uint64_t limit)
{
    return next_random(&random_state) % limit;
}

static bool one_time_in(uint64_t times)
{
    return below(times) == 0;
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
    size_t size = strnlen(text, TEXT_BYTES);
    memmove(changed, text, size);
    size = one_time_in(8) ? 0 : LLVMFuzzerMutate((uint8_t *)changed, size, TEXT_BYTES);
    changed[size] = '\0';
    return changed;
}

static void change_field(const struct schema *schema, void *row, size_t column)
{
    if (schema->fields[column].type == TYPE_TEXT)
        *text_at(row, column) = changed_text(text_or_empty(row, column));
    else
        *number_at(row, column) = changed_number(*number_at(row, column));
}

/* Mostly one that has rows. */
static enum section choose_table(const struct record *record)
{
    enum section section = below(SECTION_COUNT);
    while (!record->sections[section].count && !one_time_in(16))
        section = below(SECTION_COUNT);
    return section;
}

/* Moves the rows to where one more fits after them, and zeroes that one. */
static bool make_room_for_a_row(struct record *record, enum section section)
{
    static uint64_t room[ROWS_BYTES / sizeof(uint64_t)];
    size_t row_size = schemas[section].row_size, size = record->sections[section].count * row_size;
    if (size + row_size > sizeof room)
        return false;
    if (size > 0)
        memcpy(room, record->sections[section].rows, size);
    memset((char *)room + size, 0, row_size);
    record->sections[section].rows = room;
    return true;
}

/* Changes one field of one row, and now and then does more. */
static void change_table(struct record *record)
{
    enum { COPY_THE_ROW, CUT_THE_TABLE, CHANGE_THE_COLUMN, WAYS = 8 };
    enum section section = choose_table(record);
    if (!make_room_for_a_row(record, section))
        return;
    const struct schema *schema = &schemas[section];
    size_t *count = &record->sections[section].count, column = below(schema->field_count);
    void *row = row_at(record, section, *count ? below(*count) : 0);
    switch (*count ? below(WAYS) : COPY_THE_ROW) {
    case COPY_THE_ROW:
        row = memmove(row_at(record, section, (*count)++), row, schema->row_size);
        break;
    case CUT_THE_TABLE:
        *count = one_time_in(2) ? 0 : below(*count);
        break;
    case CHANGE_THE_COLUMN:
        for (size_t position = 0; position < *count; position++)
            change_field(schema, row_at(record, section, position), column);
        break;
    default:
        break;
    }
    change_field(schema, row, column);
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
        end = at + BLOCK_HEADER_BYTES + load_u32(bytes + at + BLOCK_LENGTH_AT);
    } while (end < size && !one_time_in(8));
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
        if (one_time_in(++seen)) {
            *start = at;
            chosen = length;
        }
    return chosen;
}

EXPORTED size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    /* Of 20 inputs, one has its raw bytes changed, one gains a record, and three are garbled. */
    enum { CHANGE_RAW_BYTES, KEEP_THE_ORIGINAL_TOO, FIRST_TO_GARBLE = 17, WAYS = 20 };
    static struct buffer out;
    const char *bytes = (const char *)data;
    random_state = (seed + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
    size_t start = 0, length = choose_record(bytes, size, &start);
    uint64_t way = below(WAYS);
    if (!length || way == CHANGE_RAW_BYTES)
        return LLVMFuzzerMutate(data, size, capacity);
    buffer_clear(&out);
    buffer_append(&out, bytes, way == KEEP_THE_ORIGINAL_TOO ? start + length : start);
    if (way < FIRST_TO_GARBLE)
        add_changed_record(&out, bytes + start, length);
    else
        add_garbled_record(&out, bytes + start, length);
    buffer_append(&out, bytes + start + length, size - start - length);
    if (out.failed || out.size > capacity)
        return size;
    memcpy(data, out.data, out.size);
    return out.size;
}
