#include "src/format/rows.h"

bool next_reference(struct reference *reference, enum section target)
{
    enum section section = target + 1; /* only later tables can refer to it */
    size_t column = 0;
    if (reference->field) {
        section = reference->section;
        column = reference->column + 1;
    }
    for (; section < SECTION_COUNT; section++) {
        for (; column < schemas[section].field_count; column++) {
            const struct field *field = &schemas[section].fields[column];
            if (field->refers_to == target) {
                *reference = (struct reference){section, column, field};
                return true;
            }
        }
        column = 0;
    }
    return false;
}

size_t rows_in_longest_table(const struct record *record)
{
    size_t longest = 0;
    for (int section = 0; section < SECTION_COUNT; section++)
        longest = LARGER(longest, record->sections[section].count);
    return longest;
}

static void move_row(struct record *record, enum section section, size_t from, size_t to)
{
    if (from != to)
        memcpy(row_at(record, section, to), row_at(record, section, from),
               schemas[section].row_size);
}

void rows_keep(struct record *record, enum section section, row_test *is_kept, const void *context)
{
    size_t kept = 0;
    for (size_t position = 0; position < record->sections[section].count; position++)
        if (is_kept(&schemas[section], row_at(record, section, position), context))
            move_row(record, section, position, kept++);
    record->sections[section].count = kept;
}

struct bound {
    size_t column;
    uint64_t limit;
};

static bool is_within_bound(const struct schema *schema, const void *row, const void *context)
{
    const struct bound *bound = context;
    return *number_at(row, bound->column) < bound->limit;
}

void rows_truncate(struct record *record, enum section section, size_t count)
{
    record->sections[section].count = count;
    for (struct reference from = {0}; next_reference(&from, section);)
        rows_keep(record, from.section, is_within_bound, &(struct bound){from.column, count});
}

bool rows_can_be_merged(const struct schema *schema)
{
    return schema_has_role(schema, ROLE_SUM) && !schema_has_role(schema, ROLE_VALUE);
}

/* With 64 bits, the hash can stand for the keys themselves. */
static uint64_t hash_of_keys(const struct schema *schema, const void *row)
{
    uint64_t hash = HASH_SEED;
    for (size_t column = 0; column < schema->field_count; column++) {
        const struct field *field = &schema->fields[column];
        if (field->role != ROLE_KEY)
            continue;
        uint64_t key = field->type == TYPE_TEXT ? hash_text(text_or_empty(row, column))
                                                : *number_at(row, column);
        hash = hash_bytes(hash, &key, sizeof key);
    }
    return hash;
}

static void add_sums(const struct schema *schema, void *total, const void *row)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].role == ROLE_SUM)
            *number_at(total, column) += *number_at(row, column);
}

bool rows_merge(struct record *record, enum section section, struct key_index *index)
{
    const struct schema *schema = &schemas[section];
    size_t count = record->sections[section].count, kept = 0;
    if (!key_index_reset(index, count))
        return false;
    for (size_t position = 0; position < count; position++) {
        const void *row = row_at(record, section, position);
        size_t first = key_index_first(index, hash_of_keys(schema, row), kept);
        bool is_first = first == kept;
        if (is_first)
            move_row(record, section, position, kept++);
        else
            add_sums(schema, row_at(record, section, first), row);
    }
    record->sections[section].count = kept;
    return true;
}
