#include "src/format/schema.h"

const struct schema schemas[SECTION_COUNT] = {
#define NUMBER_FIELD(name, ...) {.type = TYPE_NUMBER, __VA_ARGS__},
#define TEXT_FIELD(name, ...) {.type = TYPE_TEXT, __VA_ARGS__},
#define TABLE(section, member, row, its_tag, its_fields, ...)  \
    [section] = {.tag = (its_tag),                             \
                 .row_size = sizeof(row),                      \
                 .field_count = sizeof(row) / FIELD_BYTES,     \
                 .fields = (const struct field[]){its_fields}, \
                 __VA_ARGS__},
#include "src/format/tables/each_table.h"
};

bool schema_has_role(const struct schema *schema, enum field_role role)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].role == role)
            return true;
    return false;
}
