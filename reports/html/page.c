#include "reports/html/page.h"

#include "reports/base/file_content.h"

/* Made from the files in assets/ when hpcreport is built. */
extern const unsigned char page_style[], page_script[];

json_t *page_table(const struct table *table, size_t most, const char *left_out)
{
    static const char *const units[] = {[PLAIN] = "",
                                        [SECONDS] = "seconds",
                                        [BYTES] = "bytes",
                                        [RATIO] = "ratio",
                                        [CHANGE] = "change"};
    json_t *columns = json_array(), *rows = json_array();
    size_t skipped = SIZE_MAX;
    FOR_ROWS (column, table->columns)
        if (left_out && strcmp(column->name, left_out) == 0)
            skipped = (size_t)(column - table->columns.rows);
        else
            json_array_append_new(columns, json_pack("[ss]", column->name, units[column->unit]));
    struct top top = table_top(table, most);
    FOR_ROWS (row, table->rows) {
        if (!top_admits(&top, row))
            continue;
        json_t *values = json_pack("[i]", row->depth);
        for (size_t i = 0; i < table->columns.count; i++)
            if (i != skipped)
                json_array_append_new(values, json_of_value(row->values[i]));
        json_array_append_new(rows, values);
    }
    return json_pack(
        "{so so so sI}", "columns", columns, "rows", rows, "notes", json_of_notes(&table->notes),
        "omitted", (json_int_t)(table->rows_left_out + table->rows.count - json_array_size(rows)));
}

/* With no '<' in it, nothing in the data can end its element. */
static int put_inert(const char *text, size_t size, void *stream)
{
    for (const char *end = text + size; text < end; text++)
        if (*text == '<')
            fputs("\\u003c", stream);
        else
            putc_unlocked(*text, stream);
    return 0;
}

void page_write(FILE *stream, json_t *data)
{
    enum { DIGITS_STORED = 9 };
    fprintf(
        stream,
        PAGE_START
        "<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<link rel=\"icon\" "
        "href=\"data:,\">\n<title>hpcprof</title>\n<style>\n%s</style>\n</head>\n<body>\n"
        "<noscript>This report is drawn by its script. hpcreport prints the same tables as "
        "text.</noscript>\n"
        "<script id=\"data\" type=\"application/json\">",
        page_style);
    json_dump_callback(data, put_inert, stream,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DIGITS_STORED));
    fprintf(stream, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
    json_decref(data);
}

void page_write_comparison(FILE *stream, const char *kind, const char *title,
                           const struct table *table, const struct table *regions)
{
    enum { ROWS_MAX = 2000 };
    page_write(stream,
               json_pack("{ss so so so}", "kind", kind, "title", json_of_text(title ? title : ""),
                         "table", page_table(table, ROWS_MAX, NULL), "regions",
                         regions ? page_table(regions, ROWS_MAX, NULL) : json_null()));
}
