#include "reports/export/export.h"
#include "reports/render/terminal.h"

/* The format has no way to escape its separator. */
static void put_name(FILE *stream, const char *name)
{
    for (name = printable(name); *name; name++)
        putc(*name == ';' ? ':' : *name, stream);
}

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
        double events = table_number(callgraph, row, "self_events");
        double weight = events ? events : 1e6 * table_number(callgraph, row, "self_s");
        if (weight <= 0.5)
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
