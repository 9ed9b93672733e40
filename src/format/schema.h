/* The tables' declarations as data, for code that works on any table. tables/each_table.h shows how
 * they are written. */
#ifndef HPCPROF_FORMAT_SCHEMA_H
#define HPCPROF_FORMAT_SCHEMA_H

#include "src/format/record.h"

/* These letters are stored on disk. */
enum field_type { TYPE_NUMBER = 'n', TYPE_TEXT = 't' };

enum field_role { ROLE_KEY, ROLE_SUM, ROLE_VALUE };

enum address_of { OF_NOTHING, OF_CODE, OF_DATA };

/* All but the first two are marks that a declaration may give, and mean nothing where they are 0.
 */
struct field {
    enum field_type type;
    enum field_role role;

    /* The reader refuses a number that is not below this. */
    uint64_t below;

    /* The number is the position, from 0, of a row in that table, which cannot be the process's.
     * The reader checks it, and it follows that row when it is folded into another. */
    enum section refers_to;

    /* On a reference to a region: the row's sums cover the regions inside it too. Such rows cannot
     * be added up when regions are folded together, so they are dropped. */
    bool includes_children;

    /* On a sum of nanoseconds: it makes the site or frame that the row refers to worth keeping. The
     * lightest are folded first. */
    bool is_weight;

    /* On sums: a ring buffer drops the row if all that have this mark are 0 within its window. */
    bool shows_activity;

    /* The number is a moment since the launch, in units of so many nanoseconds. A ring buffer drops
     * the row if that lies before its window. */
    uint64_t moment_unit_ns;

    /* Set by CODE_ADDRESS and DATA_ADDRESS on their first field. */
    enum address_of starts_address;

    /* On a text: the function that is called at the row's code address. The address of a tail call
     * is only that of the calling function, in which the report then looks for a jump to this. */
    bool is_callee;
};

/* When a record that is over the data limit loses a table altogether; see shrink.h. */
enum given_up { GIVEN_UP_NEVER, GIVEN_UP_BEFORE_FOLDING, GIVEN_UP_LAST };

struct schema {
    const char *tag;
    size_t row_size, field_count;
    const struct field *fields;

    /* Marks that a declaration may give. */
    enum given_up given_up;
    const char *callee; /* in place of a field with is_callee, where it is the same for all rows */
};

extern const struct schema schemas[SECTION_COUNT];

/* A row's struct is its fields in their declared order, one word each, so a field can also be
 * reached by its column. Like strchr(), these serve both constant and changeable rows. */
enum { FIELD_BYTES = sizeof(uint64_t) };
_Static_assert(sizeof(const char *) == FIELD_BYTES, "a text takes the room of a number");

static inline uint64_t *number_at(const void *row, size_t column)
{
    return (uint64_t *)row + column;
}

static inline const char **text_at(const void *row, size_t column)
{
    return (const char **)row + column;
}

/* A record that has yet to be written may have NULL for an empty text. */
static inline const char *text_or_empty(const void *row, size_t column)
{
    const char *text = *text_at(row, column);
    return text ? text : "";
}

static inline void *row_at(const struct record *record, enum section section, size_t position)
{
    return (char *)record->sections[section].rows + position * schemas[section].row_size;
}

bool schema_has_role(const struct schema *schema, enum field_role role);

#endif
