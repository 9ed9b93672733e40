#include "tests/unit/records.h"

#include <stdlib.h>

#include "src/format/reader.h"
#include "src/format/writer.h"

typedef uint64_t number_chooser(const struct field *field);

static uint64_t any_number(const struct field *field)
{
    return random_below(field->below ? field->below : UINT64_MAX >> random_below(64));
}

static uint64_t plausible_amount(void)
{
    enum { MOST_BITS = 32 };
    return 1 + random_below(UINT64_C(1) << random_below(MOST_BITS));
}

static uint64_t plausible_number(const struct field *field)
{
    enum { KEY_VALUES = 2 };
    if (field->role == ROLE_KEY)
        return random_below(KEY_VALUES);
    return field->below ? random_below(field->below) : plausible_amount();
}

static void fill_row(const struct record *record, const struct schema *schema, void *row,
                     number_chooser *choose)
{
    static const char *const texts[] = {"", "a", "two words", "\xff\x1b\n"};
    for (size_t column = 0; column < schema->field_count; column++) {
        const struct field *field = &schema->fields[column];
        if (field->type == TYPE_TEXT)
            *text_at(row, column) = texts[random_below(COUNT_OF(texts))];
        else if (field->refers_to)
            *number_at(row, column) = random_below(record->sections[field->refers_to].count);
        else
            *number_at(row, column) = choose(field);
    }
}

static void make_trees(struct record *record)
{
    for (size_t i = 0; i < record->regions.count; i++) {
        record->regions.rows[i].kind = i ? REGION_NESTED : REGION_ROOT;
        record->regions.rows[i].parent = i ? random_below(i) : 0;
    }
    for (size_t i = 0; i < record->frames.count; i++)
        record->frames.rows[i].parent = random_below(i + 1);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses track of pointers in the union */
static struct record random_record(number_chooser *choose, size_t most_rows)
{
    struct record record = {0};
    for (int section = 0; section < SECTION_COUNT; section++) {
        size_t count = section == SECTION_PROCESS ? 1 : 1 + random_below(most_rows);
        record.sections[section].count = count;
        record.sections[section].rows = calloc(count, schemas[section].row_size);
        for (size_t position = 0; position < count; position++)
            fill_row(&record, &schemas[section], row_at(&record, section, position), choose);
    }
    make_trees(&record);
    return record;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

struct record any_record(size_t most_rows)
{
    return random_record(any_number, most_rows);
}

/* As in a real record, overlapped regions hang from the root and have nothing inside. */
static void add_up_regions(struct record *record)
{
    struct region_row *rows = record->regions.rows;
    FOR_ROWS (region, record->regions)
        region->time_ns = region->self_ns;
    for (size_t i = record->regions.count; i-- > 1;) {
        bool is_leaf = rows[i].time_ns == rows[i].self_ns;
        if (is_leaf && rows[i].parent == 0 && random_below(2))
            rows[i].kind = REGION_OVERLAPPED;
        else
            rows[rows[i].parent].time_ns += rows[i].time_ns;
    }
    record->process.rows->elapsed_ns = rows[0].time_ns;
}

struct record plausible_record(void)
{
    struct record record = random_record(plausible_number, RANDOM_ROWS_MAX);
    add_up_regions(&record);
    return record;
}

struct record copy_of_record(const struct record *record)
{
    struct record copy = *record;
    for (int section = 0; section < SECTION_COUNT; section++) {
        size_t size = record->sections[section].count * schemas[section].row_size;
        copy.sections[section].rows =
            size ? memcpy(malloc(size), record->sections[section].rows, size) : NULL;
    }
    return copy;
}

void free_record(struct record *record)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        free(record->sections[section].rows);
}

static void assert_same_rows(const struct schema *schema, const void *one, const void *another)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].type == TYPE_TEXT)
            assert_string_equal(text_or_empty(one, column), text_or_empty(another, column));
        else
            assert_int_equal(*number_at(one, column), *number_at(another, column));
}

void assert_same_records(const struct record *one, const struct record *another)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        assert_int_equal(one->sections[section].count, another->sections[section].count);
        for (size_t position = 0; position < one->sections[section].count; position++)
            assert_same_rows(&schemas[section], row_at(one, section, position),
                             row_at(another, section, position));
    }
}

size_t assert_reads_back(const struct record *record)
{
    static struct writer writer;
    static struct buffer bytes;
    static struct reader *reader;
    if (!reader)
        reader = reader_create();
    buffer_clear(&bytes);
    writer_add_record(&writer, &bytes, record);
    assert_false(bytes.failed);
    struct record read;
    assert_null(reader_decode(reader, bytes.data, bytes.size, all_sections(), &read));
    assert_same_records(record, &read);
    return bytes.size;
}
