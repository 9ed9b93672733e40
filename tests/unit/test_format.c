#include <stdlib.h>
#include <zstd.h>

#include "src/format/reader.h"
#include "src/format/rows.h"
#include "src/format/writer.h"
#include "tests/unit/records.h"

static const char *decode(struct reader *reader, const struct record *written,
                          struct section_set wanted, struct record *read)
{
    static struct writer writer;
    static struct buffer bytes;
    buffer_clear(&bytes);
    writer_add_record(&writer, &bytes, written);
    return reader_decode(reader, bytes.data, bytes.size, wanted, read);
}

static void tags_are_four_letters_and_differ(void **state)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        assert_int_equal(strlen(schemas[section].tag), TAG_BYTES);
        assert_string_not_equal(schemas[section].tag, GAP_TAG);
        for (int earlier = 0; earlier < section; earlier++)
            assert_string_not_equal(schemas[section].tag, schemas[earlier].tag);
    }
}

static bool may_lose_single_rows(const struct schema *schema)
{
    for (size_t column = 0; column < schema->field_count; column++) {
        const struct field *field = &schema->fields[column];
        bool follows_a_table_that_is_cut =
            field->refers_to == SECTION_SLICES || schemas[field->refers_to].given_up;
        if (field->shows_activity || field->moment_unit_ns || field->includes_children ||
            follows_a_table_that_is_cut)
            return true;
    }
    return rows_can_be_merged(schema);
}

static void references_are_to_earlier_tables_whose_rows_stay_in_place(void **state)
{
    for (unsigned section = 0; section < SECTION_COUNT; section++)
        for (size_t column = 0; column < schemas[section].field_count; column++) {
            enum section target = schemas[section].fields[column].refers_to;
            assert_true(target <= section);
            if (target && may_lose_single_rows(&schemas[target]))
                fail_msg("%s refers to %s, whose rows can move", schemas[section].tag,
                         schemas[target].tag);
        }
}

static void marks_are_on_fields_that_can_bear_them(void **state)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t column = 0; column < schemas[section].field_count; column++) {
            const struct field *field = &schemas[section].fields[column];
            if (field->is_weight || field->shows_activity)
                assert_int_equal(field->role, ROLE_SUM);
            if (field->includes_children)
                assert_int_equal(field->refers_to, SECTION_REGIONS);
            if (field->below || field->refers_to || field->moment_unit_ns)
                assert_true(field->type == TYPE_NUMBER && field->role != ROLE_SUM);
            if (field->is_callee)
                assert_int_equal(field->type, TYPE_TEXT);
        }
}

static void what_is_written_is_read(void **state)
{
    for (int round = 0; round < 300; round++) {
        struct record record = any_record(RANDOM_ROWS_MAX);
        assert_reads_back(&record);
        free_record(&record);
    }
}

static void a_wanted_table_brings_those_that_it_refers_to(void **state)
{
    struct record written = any_record(RANDOM_ROWS_MAX), read;
    assert_null(decode(*state, &written, SECTIONS(.calls = true), &read));
    struct section_set expected =
        SECTIONS(.calls = true, .sites = true, .modules = true, .regions = true, .threads = true);
    for (int section = 0; section < SECTION_COUNT; section++)
        assert_int_equal(read.sections[section].count,
                         expected.has[section] ? written.sections[section].count : 0);
    free_record(&written);
}

static void every_bound_and_reference_is_checked(void **state)
{
    struct record written = any_record(RANDOM_ROWS_MAX), read;
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t column = 0; column < schemas[section].field_count; column++) {
            const struct field *field = &schemas[section].fields[column];
            if (!field->below && !field->refers_to)
                continue;
            void *last_row = row_at(&written, section, written.sections[section].count - 1);
            uint64_t *number = number_at(last_row, column), valid = *number;
            *number = field->below ? field->below : written.sections[field->refers_to].count;
            assert_non_null(decode(*state, &written, all_sections(), &read));
            *number = valid;
        }
    assert_reads_back(&written);
    free_record(&written);
}

static void damage_is_noticed_or_harmless(void **state)
{
    enum { FEW_ROWS = 8 }; /* since every bit is tried */
    struct record written = any_record(FEW_ROWS), read;
    struct writer writer = {0};
    struct buffer bytes = {0};
    writer_add_record(&writer, &bytes, &written);
    for (size_t size = 0; size < bytes.size; size++)
        assert_non_null(reader_decode(*state, bytes.data, size, all_sections(), &read));
    for (size_t at = 0; at < 8 * bytes.size; at++) {
        unsigned char *byte = (unsigned char *)bytes.data + at / 8;
        unsigned bit = 1U << at % 8;
        *byte ^= bit;
        if (!reader_decode(*state, bytes.data, bytes.size, all_sections(), &read))
            assert_same_records(&written, &read);
        *byte ^= bit;
    }
    buffer_free(&bytes);
    writer_free(&writer);
    free_record(&written);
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
    static const char wider[] = "ttnt\0\2path\0id\0\7more\0second\0id\0\7more";
    assert_null(decode_table(*state, "MODL", wider, sizeof wider, &record));
    assert_string_equal(record.modules.rows[0].build_id, "id");
    assert_string_equal(record.modules.rows[1].path, "second");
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
        cmocka_unit_test(tags_are_four_letters_and_differ),
        cmocka_unit_test(references_are_to_earlier_tables_whose_rows_stay_in_place),
        cmocka_unit_test(marks_are_on_fields_that_can_bear_them),
        cmocka_unit_test(what_is_written_is_read),
        cmocka_unit_test(a_wanted_table_brings_those_that_it_refers_to),
        cmocka_unit_test(every_bound_and_reference_is_checked),
        cmocka_unit_test(damage_is_noticed_or_harmless),
        cmocka_unit_test(fields_and_sections_may_be_added),
        cmocka_unit_test(a_reference_to_no_row_is_refused),
        cmocka_unit_test(a_compression_bomb_is_refused),
    };
    return cmocka_run_group_tests(tests, create_reader, destroy_reader);
}
