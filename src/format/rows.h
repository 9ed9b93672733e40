/* Changes to the rows of any table, guided by its declaration. None calls malloc. Removing a row
 * moves the later ones up, so single rows may be removed only from a table that none refers to. */
#ifndef HPCPROF_FORMAT_ROWS_H
#define HPCPROF_FORMAT_ROWS_H

#include "src/format/key_index.h"
#include "src/format/schema.h"

/* A field that refers to the rows of some table: where it is, and what its declaration says. */
struct reference {
    enum section section;
    size_t column;
    const struct field *field; /* NULL before the first */
};

/* Moves on to the next field of another table that refers to `target`. False after the last. Start
 * with a zeroed reference. */
bool next_reference(struct reference *reference, enum section target);

size_t rows_in_longest_table(const struct record *record);

typedef bool row_test(const struct schema *schema, const void *row, const void *context);

/* Removes the rows that fail the test. */
void rows_keep(struct record *record, enum section section, row_test *is_kept, const void *context);

/* Cuts a table down to its first `count` rows, and removes the rows of other tables that referred
 * to the rest. */
void rows_truncate(struct record *record, enum section section, size_t count);

/* Whether two rows with the same keys can become one and lose nothing: all else in them is sums. */
bool rows_can_be_merged(const struct schema *schema);

/* Adds each row to the first that has the same keys, and removes it. False if memory ran out. */
bool rows_merge(struct record *record, enum section section, struct key_index *index);

#endif
