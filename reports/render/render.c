#include "reports/render/render.h"

enum { TEXT_ROWS = 40 };

void render(FILE *stream, struct table *table, enum format format, long top)
{
    size_t rows_by_default = format == FORMAT_TEXT ? TEXT_ROWS : 0;
    table_keep_top(table, top >= 0 ? (size_t)top : rows_by_default);
    if (format == FORMAT_JSON)
        render_json(stream, table);
    else if (format == FORMAT_CSV)
        render_csv(stream, table);
    else
        render_text(stream, table);
}
