/* How a table is declared, and the one way to go through the declarations.
 *
 * To add a table, write a header like this one and name it in list.h:
 *
 *     TABLE(SECTION_FILES, files, struct file_row, "FILE",
 *           FIELDS(
 *               KEY(region, .refers_to = SECTION_REGIONS)
 *               CODE_ADDRESS
 *               TEXT(function, .is_callee = true)
 *               TEXT(path)
 *               SUM(calls, .shows_activity = true)
 *               SUM(time_ns)
 *           ),
 *           .given_up = GIVEN_UP_LAST)
 *
 * That gives `struct file_row`, with a member for each field, `record->files`, `SECTION_FILES`,
 * `SECTIONS(.files = true)` and a section tagged FILE on disk. Writing, reading, range checks,
 * shrinking, the ring buffer and symbol resolution follow from it. Marks such as `.refers_to` are
 * members of `struct field`, and those after the fields are members of `struct schema`; schema.h
 * explains both.
 *
 * Fields are stored in the order given. Add a field at the end and never remove one: a reader skips
 * those that it does not know, and takes missing ones as 0 or empty. Times are in nanoseconds
 * unless a name says otherwise.
 *
 * To generate code, define TABLE and include this file. If TABLE uses its fields, also define
 * NUMBER_FIELD and TEXT_FIELD, which are all that they come down to. So a table's header is read
 * several times, and only the constants in it have an include guard. */

#define FIELDS(...) __VA_ARGS__

/* A number that says what the row is about. */
#define KEY(name, ...) NUMBER_FIELD(name, .role = ROLE_KEY, __VA_ARGS__)

/* A text, which also says what the row is about. */
#define TEXT(name, ...) TEXT_FIELD(name, .role = ROLE_KEY, __VA_ARGS__)

/* A total since the run began: rows can be added up, and an earlier state taken from a later. */
#define SUM(name, ...) NUMBER_FIELD(name, .role = ROLE_SUM, __VA_ARGS__)

/* Any other number, such as a maximum or a moment. A row that has one is never added to another. */
#define VALUE(name, ...) NUMBER_FIELD(name, .role = ROLE_VALUE, __VA_ARGS__)

/* A place in the program's code, as three keys. At most one in a table. */
#define CODE_ADDRESS                                                         \
    KEY(address_kind, .below = ADDRESS_KINDS, .starts_address = OF_CODE)     \
    KEY(module, .refers_to = SECTION_MODULES)                                \
    KEY(offset)

/* A variable, as two keys: its module and its offset there. Module 0 means that it is in none, as
 * on the heap, and then the offset is its plain address. At most one in a table. */
#define DATA_ADDRESS(module, offset)                                         \
    KEY(module, .refers_to = SECTION_MODULES, .starts_address = OF_DATA)     \
    KEY(offset)

#include "src/format/tables/list.h"

#undef FIELDS
#undef KEY
#undef TEXT
#undef SUM
#undef VALUE
#undef CODE_ADDRESS
#undef DATA_ADDRESS

#undef TABLE
#undef NUMBER_FIELD
#undef TEXT_FIELD
