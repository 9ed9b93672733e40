#include <math.h>

#include "reports/render/render.h"
#include "reports/render/terminal.h"

enum { GAP = 2, NARROWEST_TEXT = 12, INDENT = 2, DEEPEST_INDENT = 40 };

struct layout {
    size_t width;
    bool is_shown, is_text;
    int decimals;
};

static const char *cell_text(const struct table *table, const struct row *row, size_t column,
                             const struct layout *layout)
{
    const struct column *described = &table->columns.rows[column];
    const char *text = format_value(row->values[column], described->unit, layout->decimals);
    if (!(described->flags & INDENTED))
        return text;
    return intern_format("%*s%s", (int)SMALLER(row->depth * INDENT, DEEPEST_INDENT), "", text);
}

enum decimals { TENTHS = 1, MILLISECONDS = 3, MICROSECONDS = 6 };
#define COARSE_FROM_S 1e4
#define MILLISECONDS_FROM_S 0.1

/* All columns of seconds share their precision, so that they can be compared. */
static int choose_decimals(const struct table *table)
{
    double largest = 0;
    FOR_ROWS (row, table->rows)
        for (size_t i = 0; i < table->columns.count; i++)
            if (table->columns.rows[i].unit == SECONDS)
                largest = fmax(largest, fabs(number_of(row->values[i])));
    if (largest >= COARSE_FROM_S)
        return TENTHS;
    return largest >= MILLISECONDS_FROM_S ? MILLISECONDS : MICROSECONDS;
}

static struct layout measure(const struct table *table, size_t column, int decimals)
{
    const struct column *described = &table->columns.rows[column];
    struct layout layout = {.width = strlen(described->name),
                            .is_shown = !(described->flags & NOT_IN_TEXT),
                            .decimals = decimals};
    for (size_t i = 0; layout.is_shown && i < table->rows.count; i++) {
        const struct row *row = &table->rows.rows[i];
        size_t width =
            described->flags & WRAPPED ? 0 : text_width(cell_text(table, row, column, &layout));
        layout.width = LARGER(layout.width, width);
        layout.is_text |= row->values[column].type == VALUE_TEXT;
    }
    return layout;
}

/* Takes from the widest text, one character at a time. */
static void squeeze(const struct table *table, struct layout *layouts, size_t limit)
{
    for (;;) {
        size_t total = 0;
        struct layout *widest = NULL;
        for (size_t i = 0; i < table->columns.count; i++) {
            if (layouts[i].is_shown)
                total += layouts[i].width + GAP;
            size_t narrowest = LARGER(NARROWEST_TEXT, strlen(table->columns.rows[i].name));
            bool can_shrink = layouts[i].is_text && layouts[i].width > narrowest;
            if (can_shrink && (!widest || layouts[i].width > widest->width))
                widest = &layouts[i];
        }
        if (total <= limit + GAP || !widest)
            return;
        widest->width--;
    }
}

/* A NULL row is the heading. Blanks are held back until text follows, so no line ends in them. */
static void put_line(FILE *stream, const struct table *table, const struct row *row,
                     const struct layout *layouts)
{
    size_t blanks = 0, indent = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct layout *layout = &layouts[i];
        if (!layout->is_shown)
            continue;
        if (row && table->columns.rows[i].flags & WRAPPED) {
            fprintf(stream, "%*s", (int)blanks, "");
            put_indented(stream, indent, cell_text(table, row, i, layout),
                         LARGER(terminal_width(stream), PAGE_WIDTH));
            return;
        }
        indent += layout->width + GAP;
        const char *text = shortened(
            row ? cell_text(table, row, i, layout) : table->columns.rows[i].name, layout->width);
        size_t spare = layout->width - text_width(text);
        fprintf(stream, "%*s%s", (int)(blanks + (layout->is_text ? 0 : spare)), "", text);
        blanks = GAP + (layout->is_text ? spare : 0);
    }
}

void put_table(FILE *stream, const struct table *table, size_t width)
{
    struct layout *layouts = xcalloc(table->columns.count + 1, sizeof *layouts);
    int decimals = choose_decimals(table);
    for (size_t i = 0; i < table->columns.count; i++)
        layouts[i] = measure(table, i, decimals);
    if (width)
        squeeze(table, layouts, width);
    set_style(stream, STYLE_BOLD);
    put_line(stream, table, NULL, layouts);
    set_style(stream, STYLE_PLAIN);
    putc('\n', stream);
    FOR_ROWS (row, table->rows) {
        put_line(stream, table, row, layouts);
        putc('\n', stream);
    }
    free(layouts);
}

void render_text(FILE *stream, const struct table *table)
{
    put_table(stream, table, terminal_width(stream));
    if (table->rows_left_out)
        fprintf(stream, "(%zu more row%s; --top 0 shows all)\n", table->rows_left_out,
                plural(table->rows_left_out));
    put_notes(stream, &table->notes, SIZE_MAX);
}
