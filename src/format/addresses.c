#include "src/format/addresses.h"

#include "src/format/schema.h"

#define NO_COLUMN SIZE_MAX

/* The fields of an address, counted from its first. */
enum { CODE_KIND, CODE_MODULE, CODE_OFFSET };
enum { DATA_MODULE, DATA_OFFSET };

static size_t column_of_address(const struct schema *schema, enum address_of what)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].starts_address == what)
            return column;
    return NO_COLUMN;
}

static const char *callee_of(const struct schema *schema, const void *row)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].is_callee)
            return text_or_empty(row, column);
    return schema->callee;
}

static struct row_address code_address_at(const struct schema *schema, const void *row,
                                          size_t column)
{
    const uint64_t *fields = number_at(row, column);
    struct row_address address = {
        .kind = fields[CODE_KIND], .module = fields[CODE_MODULE], .offset = fields[CODE_OFFSET]};
    if (address.kind == ADDRESS_TAIL_CALL)
        address.callee = callee_of(schema, row);
    return address;
}

static struct row_address data_address_at(const void *row, size_t column)
{
    const uint64_t *fields = number_at(row, column);
    return (struct row_address){.kind = fields[DATA_MODULE] ? ADDRESS_EXACT : ADDRESS_NONE,
                                .module = fields[DATA_MODULE],
                                .offset = fields[DATA_OFFSET]};
}

struct row_address row_code_address(enum section section, const void *row)
{
    const struct schema *schema = &schemas[section];
    return code_address_at(schema, row, column_of_address(schema, OF_CODE));
}

struct row_address row_data_address(enum section section, const void *row)
{
    return data_address_at(row, column_of_address(&schemas[section], OF_DATA));
}

void table_visit_addresses(const struct record *record, enum section section,
                           void (*visit)(void *context, struct row_address address), void *context)
{
    const struct schema *schema = &schemas[section];
    size_t count = record->sections[section].count;
    if (count == 0)
        return;
    size_t code = column_of_address(schema, OF_CODE), data = column_of_address(schema, OF_DATA);
    if (code == NO_COLUMN && data == NO_COLUMN)
        return;
    for (size_t position = 0; position < count; position++) {
        const void *row = row_at(record, section, position);
        if (code != NO_COLUMN)
            visit(context, code_address_at(schema, row, code));
        if (data != NO_COLUMN)
            visit(context, data_address_at(row, data));
    }
}
