#include "reports/export/export.h"
#include "reports/render/terminal.h"

#define US_PER_SECOND 1e6
#define ROUNDS_TO_ZERO 0.5

/* The format has no way to escape its separator. */
static void put_name(FILE *stream, const char *name)
{
    for (name = printable(name); *name; name++)
        putc(*name == ';' ? ':' : *name, stream);
}

/* The rank or the thread, if the query splits the rows by it. */
static void put_owner(FILE *stream, const struct table *table, const struct row *row,
                      const char *column)
{
    if (table_value(table, row, column).type != VALUE_NULL)
        fprintf(stream, "%s %.0f;", column, table_number(table, row, column));
}

void export_folded(FILE *stream, const struct table *callgraph)
{
    ARRAY_OF(const char *) path = {0};
    FOR_ROWS (row, callgraph->rows) {
        path.count = SMALLER(row->depth, path.count);
        ARRAY_PUSH(path, table_text(callgraph, row, "function"));
        /* Events if samples were taken on one, and otherwise microseconds. */
        double events = table_number(callgraph, row, "self_events");
        double weight = events ? events : US_PER_SECOND * table_number(callgraph, row, "self_s");
        if (weight <= ROUNDS_TO_ZERO)
            continue;
        put_owner(stream, callgraph, row, "rank");
        put_owner(stream, callgraph, row, "thread");
        FOR_ROWS (name, path) {
            put_name(stream, *name);
            putc(name + 1 < path.rows + path.count ? ';' : ' ', stream);
        }
        fprintf(stream, "%.0f\n", weight);
    }
    free(path.rows);
}
