#include <stdlib.h>
#include <zstd.h>

#include "src/format/reader.h"
#include "src/format/writer.h"
#include "tests/unit/unit.h"

enum { ROWS_MAX = 12 };

static struct writer writer;

static uint64_t random_number(const struct field *field, const struct record *record)
{
    if (field->target)
        return random_below(record->sections[field->target].count);
    return random_below(field->limit ? field->limit : UINT64_MAX >> random_below(64));
}

static void fill_randomly(struct record *record)
{
    static struct process_row room[SECTION_COUNT][ROWS_MAX]; /* the widest row */
    static const char *const texts[] = {"", "a", "two words", "\xff\x1b\n"};
    for (int section = 0; section < SECTION_COUNT; section++) {
        const struct schema *schema = &schemas[section];
        size_t count = record->sections[section].count = 1 + random_below(ROWS_MAX);
        char *rows = record->sections[section].rows = room[section];
        for (char *row = rows; row < rows + count * schema->row_size; row += schema->row_size)
            for (const struct field *field = schema->fields;
                 field < schema->fields + schema->field_count; field++)
                if (field->type == 't')
                    *(const char **)(row + field->offset) = texts[random_below(COUNT_OF(texts))];
                else
                    *(uint64_t *)(row + field->offset) = random_number(field, record);
    }
    for (size_t i = 0; i < record->regions.count; i++) {
        record->regions.rows[i].kind = i ? REGION_NESTED : REGION_ROOT;
        record->regions.rows[i].parent = i ? random_below(i) : 0;
    }
    for (size_t i = 0; i < record->frames.count; i++)
        record->frames.rows[i].parent = random_below(i + 1);
}

static void assert_same(const struct record *a, const struct record *b)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        const struct schema *schema = &schemas[section];
        assert_int_equal(a->sections[section].count, b->sections[section].count);
        for (size_t at = 0; at < a->sections[section].count * schema->field_count; at++) {
            const struct field *field = &schema->fields[at % schema->field_count];
            size_t offset = at / schema->field_count * schema->row_size + field->offset;
            const char *x = (char *)a->sections[section].rows + offset;
            const char *y = (char *)b->sections[section].rows + offset;
            if (field->type == 't')
                assert_string_equal(*(const char *const *)x, *(const char *const *)y);
            else
                assert_memory_equal(x, y, sizeof(uint64_t));
        }
    }
}

static void every_field_of_a_row_is_in_its_schema(void **state)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        assert_int_equal(schemas[section].row_size,
                         schemas[section].field_count * sizeof(uint64_t));
}

static void what_is_written_is_read(void **state)
{
    for (int round = 0; round < 300; round++) {
        struct record written, read;
        struct buffer bytes = {0};
        fill_randomly(&written);
        writer_add_record(&writer, &bytes, &written);
        assert_null(reader_decode(*state, bytes.data, bytes.size, all_sections(), &read));
        assert_same(&written, &read);
        buffer_free(&bytes);
    }
}

static void damage_is_noticed_or_harmless(void **state)
{
    struct record written, read;
    struct buffer bytes = {0};
    fill_randomly(&written);
    writer_add_record(&writer, &bytes, &written);
    for (size_t size = 0; size < bytes.size; size++)
        assert_non_null(reader_decode(*state, bytes.data, size, all_sections(), &read));
    unsigned char *data = (unsigned char *)bytes.data;
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        data[bit / 8] ^= 1U << bit % 8;
        if (!reader_decode(*state, bytes.data, bytes.size, all_sections(), &read))
            assert_same(&written, &read);
        data[bit / 8] ^= 1U << bit % 8;
    }
    buffer_free(&bytes);
}

/* Decodes a record of one section that was put together by hand. */
static const char *decode_table(struct reader *reader, const char *tag, const char *table,
                                size_t size, struct record *record)
{
    static char bytes[1 << 16];
    size_t packed = ZSTD_compress(bytes + 2 * BLOCK_HEADER_BYTES, sizeof bytes / 2, table, size, 1);
    assert_false(ZSTD_isError(packed));
    block_header_fill(bytes, RECORD_TAG, packed + 2 * BLOCK_HEADER_BYTES);
    block_header_fill(bytes + BLOCK_HEADER_BYTES, tag, packed + BLOCK_HEADER_BYTES);
    return reader_decode(reader, bytes, sizeof bytes, all_sections(), record);
}

static void fields_and_sections_may_be_added(void **state)
{
    struct record record;
    assert_null(decode_table(*state, "MODL", "ttnt\0\1path\0id\0\7more", 20, &record));
    assert_string_equal(record.modules.rows->build_id, "id");
    assert_null(decode_table(*state, "MODL", "t\0\1path", 8, &record));
    assert_string_equal(record.modules.rows->build_id, "");
    assert_null(decode_table(*state, "NEWS", "anything", 8, &record));
}

static void a_reference_to_no_row_is_refused(void **state)
{
    struct record record;
    assert_string_equal(decode_table(*state, "CALL", "n\0\1\5", 4, &record), "is damaged");
}

static void a_compression_bomb_is_refused(void **state)
{
    struct record record;
    char *zeros = calloc(LIMIT_SECTION_BYTES + 1, 1);
    assert_non_null(
        strstr(decode_table(*state, "NOTE", zeros, LIMIT_SECTION_BYTES + 1, &record), "limit"));
    free(zeros);
}

static int create_reader(void **state)
{
    return !(*state = reader_create());
}

static int destroy_reader(void **state)
{
    reader_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_a_row_is_in_its_schema),
        cmocka_unit_test(what_is_written_is_read),
        cmocka_unit_test(damage_is_noticed_or_harmless),
        cmocka_unit_test(fields_and_sections_may_be_added),
        cmocka_unit_test(a_reference_to_no_row_is_refused),
        cmocka_unit_test(a_compression_bomb_is_refused),
    };
    return cmocka_run_group_tests(tests, create_reader, destroy_reader);
}
