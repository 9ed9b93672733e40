#include "reports/table.h"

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

void table_keep_top(struct table *table, size_t count)
{
    if (count == 0 || table->rows.count <= count)
        return;
    double *weights = xmalloc(table->rows.count * sizeof *weights);
    for (size_t i = 0; i < table->rows.count; i++)
        weights[i] = table->rows.rows[i].weight;
    qsort(weights, table->rows.count, sizeof *weights, heaviest_first);
    double lightest = weights[count - 1];
    size_t ties = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        ties += weights[i] == lightest;
    free(weights);

    FOR_ROWS (row, table->rows) {
        bool is_tie = row->weight == lightest && ties > 0;
        ties -= is_tie;
        if (row->weight > lightest || is_tie)
            table->rows.rows[kept++] = *row;
        else
            free(row->values);
    }
    table->rows_left_out += table->rows.count - kept;
    table->rows.count = kept;
}

struct value table_value(const struct table *table, const struct row *row, const char *column)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (strcmp(table->columns.rows[i].name, column) == 0)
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
