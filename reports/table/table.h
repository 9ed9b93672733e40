/* What a view yields and a renderer prints. Texts in it are interned or static. */
#ifndef HPCPROF_REPORTS_TABLE_H
#define HPCPROF_REPORTS_TABLE_H

#include "reports/base/amounts.h"
#include "reports/base/notes.h"
#include "src/format/record.h"

/* How a column's numbers are shown in text. */
enum unit { PLAIN, SECONDS, BYTES, RATIO, CHANGE };

enum column_flag {
    NOT_IN_TEXT = 1 << 0, /* left out, so that a line fits a terminal */
    INDENTED = 1 << 1,    /* by the row's depth, in text */
    WRAPPED = 1 << 2,     /* sentences: the last column, over several lines in text */
    OMITTED = 1 << 3,     /* this query has no use for it: not printed, and null when asked for */
    PRIVATE = 1 << 4,     /* never printed: a fact that a finding or another view needs */
};

struct column {
    const char *name;
    enum unit unit;
    unsigned flags;
};

struct value {
    enum { VALUE_NULL, VALUE_TEXT, VALUE_INTEGER, VALUE_REAL, VALUE_BOOLEAN } type;
    union {
        const char *text;
        uint64_t integer;
        double real;
    };
};

struct row {
    struct value *values; /* of the printed columns, and then of the private ones */
    double weight;        /* the top rows are the heaviest */
    unsigned depth;
};

struct table {
    ARRAY_OF(struct column) columns; /* those that are printed */
    ARRAY_OF(struct column) private_columns, omitted_columns;
    ARRAY_OF(struct row) rows;
    size_t rows_left_out;
    struct notes notes;
};

void table_add_column(struct table *table, struct column column);
void table_free(struct table *table);

/* Picks the `count` heaviest rows, or all for 0, as they are offered in order. */
struct top {
    double lightest;
    size_t ties;
};
struct top table_top(const struct table *table, size_t count);
bool top_admits(struct top *top, const struct row *row);

/* Drops all but the `count` heaviest rows, keeping their order. */
void table_keep_top(struct table *table, size_t count);

/* The value in the column of this name. Here and below, a name that the table's view has not
 * declared is a fault in hpcreport, which aborts; it does so even if the table has no rows. */
struct value table_value(const struct table *table, const struct row *row, const char *column);

/* The same as a number or a text: 0 and NULL where it is neither. */
double table_number(const struct table *table, const struct row *row, const char *column);
const char *table_text(const struct table *table, const struct row *row, const char *column);

/* Of the first row; null and 0 if there is none. */
struct value table_first(const struct table *table, const char *column);
double table_first_number(const struct table *table, const char *column);

double table_sum(const struct table *table, const char *column);

/* ISO 8601, in UTC. */
struct value date_value(uint64_t epoch_ns);

static inline struct value null_value(void)
{
    return (struct value){.type = VALUE_NULL};
}

static inline struct value text_value(const char *text)
{
    return (struct value){.type = text ? VALUE_TEXT : VALUE_NULL, .text = text};
}

static inline struct value real_value(double real)
{
    return (struct value){.type = VALUE_REAL, .real = real};
}

/* JSON readers know no integers past 63 bits. */
__extension__ static inline struct value integer_value(unsigned __int128 integer)
{
    return integer > INT64_MAX
               ? real_value((double)integer)
               : (struct value){.type = VALUE_INTEGER, .integer = (uint64_t)integer};
}

static inline struct value boolean_value(bool truth)
{
    return (struct value){.type = VALUE_BOOLEAN, .integer = truth};
}

static inline struct value seconds_value(double ns)
{
    return real_value(in_seconds(ns));
}

static inline struct value ratio_value(double part, double whole)
{
    return whole > 0 ? real_value(part / whole) : null_value();
}

static inline struct value value_if(bool is_known, struct value value)
{
    return is_known ? value : null_value();
}

/* 0 for what is not a number. */
static inline double number_of(struct value value)
{
    if (value.type == VALUE_REAL)
        return value.real;
    return value.type == VALUE_INTEGER ? (double)value.integer : 0;
}

#endif
