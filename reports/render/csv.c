#include <inttypes.h>

#include "reports/base/status.h"
#include "reports/render/render.h"
#include "reports/render/terminal.h"

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
static void put_text(FILE *stream, const char *raw)
{
    const char *text = printable(raw), *first = text + strspn(text, " ");
    bool quoted = strpbrk(text, ",;\"") || first != text || ends_with(text, " ");
    fputs(quoted ? "\"" : "", stream);
    fputs(*first && strchr("=+-@", *first) ? "'" : "", stream);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', stream);
        putc(*text, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

static void put_value(FILE *stream, struct value value)
{
    if (value.type == VALUE_TEXT)
        put_text(stream, value.text);
    else if (value.type == VALUE_INTEGER)
        fprintf(stream, "%" PRIu64, value.integer);
    else if (value.type == VALUE_REAL)
        fprintf(stream, "%.15g", value.real);
    else if (value.type == VALUE_BOOLEAN)
        fputs(value.integer ? "true" : "false", stream);
}

void render_csv(FILE *stream, const struct table *table)
{
    size_t count = table->columns.count;
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%c", table->columns.rows[i].name, i + 1 < count ? ',' : '\n');
    FOR_ROWS (row, table->rows)
        for (size_t i = 0; i < count; i++) {
            put_value(stream, row->values[i]);
            putc(i + 1 < count ? ',' : '\n', stream);
        }
    FOR_ROWS (note, table->notes.list)
        tell("note: %s", *note);
}
