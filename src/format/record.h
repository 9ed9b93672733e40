/* What a result holds: a record is a set of tables, one section each on disk. The tables are
 * declared in tables/, and this header makes the C types from them. docs/file-format.md describes
 * the encoding. */
#ifndef HPCPROF_FORMAT_RECORD_H
#define HPCPROF_FORMAT_RECORD_H

#include "src/common/base.h"

#define FORMAT_VERSION 1

enum {
    LIMIT_RANKS = 1 << 24,
    LIMIT_REGION_DEPTH = 256,
    LIMIT_STACK_DEPTH = 256,
    LIMIT_CPUS = 8192,
    LIMIT_SLICES = 64,
    LIMIT_NAME_BYTES = 1024,
    LIMIT_SECTION_BYTES = 1 << 28, /* of one table, encoded or decoded */
    LIMIT_RECORD_BYTES = 1 << 30,
};

/* A struct for each table's rows, such as struct call_row. */
#define NUMBER_FIELD(name, ...) uint64_t name;
#define TEXT_FIELD(name, ...) const char *name;
#define TABLE(section, member, row, tag, fields, ...) row{fields};
#include "src/format/tables/each_table.h"

/* A number for each table, such as SECTION_CALLS. */
enum section {
#define TABLE(section, ...) section,
#include "src/format/tables/each_table.h"
    SECTION_COUNT,
};

#define ROWS_OF(type) \
    struct {          \
        type *rows;   \
        size_t count; \
    }

/* A table can be reached by its name, as in record->calls, or by its number in `sections`. */
struct record {
    union {
        ROWS_OF(void) sections[SECTION_COUNT];
        struct {
#define TABLE(section, member, row, ...) ROWS_OF(row) member;
#include "src/format/tables/each_table.h"
        };
    };
};

/* Which tables of a record are wanted, as in {.sites = true, .calls = true}. */
struct section_set {
    union {
        bool has[SECTION_COUNT];
        struct {
#define TABLE(section, member, ...) bool member;
#include "src/format/tables/each_table.h"
        };
    };
};

#define SECTIONS(...) ((struct section_set){__VA_ARGS__})

static inline struct section_set all_sections(void)
{
    struct section_set all;
    memset(all.has, true, sizeof all.has);
    return all;
}

static inline void sections_add(struct section_set *set, struct section_set more)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        set->has[section] |= more.has[section];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
#define FOR_ROWS(row, table)                                                                       \
    for (__typeof__(*(table).rows) *row = (table).rows; row && row < (table).rows + (table).count; \
         row++)

#define KEEP_ROWS(row, table, condition)          \
    do {                                          \
        size_t rows_kept = 0;                     \
        FOR_ROWS (row, table)                     \
            if (condition)                        \
                (table).rows[rows_kept++] = *row; \
        (table).count = rows_kept;                \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t process_row_identity(const struct process_row *process)
{
    uint64_t birth[] = {process->pid, process->started_ns};
    return hash_bytes(hash_text(process->host), birth, sizeof birth);
}

#endif
