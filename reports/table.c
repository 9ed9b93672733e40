#include "reports/table.h"

#include <math.h>

void table_free(struct table *table)
{
    FOR_ROWS (row, table->rows)
        free(row->values);
    free(table->rows.rows);
    free(table->columns.rows);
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
        top.ties += weights[i] == top.lightest;
    free(weights);
    return top;
}

bool top_admits(struct top *top, const struct row *row)
{
    bool is_tie = row->weight == top->lightest && top->ties > 0;
    top->ties -= is_tie;
    return row->weight > top->lightest || is_tie;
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

struct value table_value(const struct table *table, const struct row *row, const char *column)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.rows[i].name[0] == column[0] &&
            strcmp(table->columns.rows[i].name, column) == 0)
            return row->values[i];
    return null_value();
}

struct value date_value(uint64_t epoch_ns)
{
    char text[32];
    time_t seconds = (time_t)(epoch_ns / NS_PER_SECOND);
    struct tm utc;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    return text_value(intern(text));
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

double table_sum(const struct table *table, const char *column)
{
    double sum = 0;
    FOR_ROWS (row, table->rows)
        sum += table_number(table, row, column);
    return sum;
}
