#include "reports/table/table.h"

#include <math.h>

#include "reports/base/status.h"

void table_add_column(struct table *table, struct column column)
{
    if (column.flags & OMITTED)
        ARRAY_PUSH(table->omitted_columns, column);
    else if (column.flags & PRIVATE)
        ARRAY_PUSH(table->private_columns, column);
    else
        ARRAY_PUSH(table->columns, column);
}

void table_free(struct table *table)
{
    FOR_ROWS (row, table->rows)
        free(row->values);
    free(table->rows.rows);
    free(table->columns.rows);
    free(table->private_columns.rows);
    free(table->omitted_columns.rows);
    free(table->notes.list.rows);
    *table = (struct table){0};
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

struct top table_top(const struct table *table, size_t count)
{
    if (count == 0 || table->rows.count <= count)
        return (struct top){-INFINITY, SIZE_MAX};
    double *weights = xmalloc(table->rows.count * sizeof *weights);
    for (size_t i = 0; i < table->rows.count; i++)
        weights[i] = table->rows.rows[i].weight;
    qsort(weights, table->rows.count, sizeof *weights, heaviest_first);
    struct top top = {weights[count - 1], 0};
    for (size_t i = 0; i < count; i++)
        if (weights[i] == top.lightest)
            top.ties++;
    free(weights);
    return top;
}

bool top_admits(struct top *top, const struct row *row)
{
    if (row->weight != top->lightest)
        return row->weight > top->lightest;
    if (top->ties == 0)
        return false;
    top->ties--;
    return true;
}

void table_keep_top(struct table *table, size_t count)
{
    struct top top = table_top(table, count);
    size_t kept = 0;
    FOR_ROWS (row, table->rows)
        if (top_admits(&top, row))
            table->rows.rows[kept++] = *row;
        else
            free(row->values);
    table->rows_left_out += table->rows.count - kept;
    table->rows.count = kept;
}

#define NO_POSITION SIZE_MAX

static bool is_named(const struct column *column, const char *name)
{
    return column->name[0] == name[0] && strcmp(column->name, name) == 0;
}

/* Among a row's values; NO_POSITION for a column that the query omits. */
static size_t position_of(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_named(&table->columns.rows[i], name))
            return i;
    for (size_t i = 0; i < table->private_columns.count; i++)
        if (is_named(&table->private_columns.rows[i], name))
            return table->columns.count + i;
    FOR_ROWS (column, table->omitted_columns)
        if (is_named(column, name))
            return NO_POSITION;
    fail_by_own_fault("a table has no column named '%s'", name);
}

static struct value value_at(const struct row *row, size_t position)
{
    return position == NO_POSITION ? null_value() : row->values[position];
}

struct value table_value(const struct table *table, const struct row *row, const char *column)
{
    return value_at(row, position_of(table, column));
}

double table_number(const struct table *table, const struct row *row, const char *column)
{
    return number_of(table_value(table, row, column));
}

const char *table_text(const struct table *table, const struct row *row, const char *column)
{
    struct value value = table_value(table, row, column);
    return value.type == VALUE_TEXT ? value.text : NULL;
}

struct value table_first(const struct table *table, const char *column)
{
    size_t position = position_of(table, column);
    return table->rows.count ? value_at(table->rows.rows, position) : null_value();
}

double table_first_number(const struct table *table, const char *column)
{
    return number_of(table_first(table, column));
}

double table_sum(const struct table *table, const char *column)
{
    size_t position = position_of(table, column);
    double sum = 0;
    FOR_ROWS (row, table->rows)
        sum += number_of(value_at(row, position));
    return sum;
}

struct value date_value(uint64_t epoch_ns)
{
    char text[32];
    time_t seconds = (time_t)(epoch_ns / NS_PER_SECOND);
    struct tm utc;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    return text_value(intern(text));
}
