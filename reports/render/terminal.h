/* Text for people: widths, units, wrapping, and colour where a terminal is listening. */
#ifndef HPCPROF_REPORTS_TERMINAL_H
#define HPCPROF_REPORTS_TERMINAL_H

#include <stdio.h>

#include "reports/table/table.h"

enum { PAGE_WIDTH = 80 };

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_FAIR, STYLE_POOR };

bool is_terminal(FILE *stream);

/* The terminal's width, or 0 for a file or a pipe. */
size_t terminal_width(FILE *stream);

/* Switches to the style; does nothing off a terminal, or with NO_COLOR. */
void set_style(FILE *stream, enum style style);

/* The text with control codes and invalid UTF-8 written as \xNN. */
const char *printable(const char *text);

/* In characters, for printable text. */
size_t text_width(const char *text);

/* Printable text with its middle replaced by dots if it is wider than `width`. */
const char *shortened(const char *text, size_t width);

/* Prints a paragraph within `width`; lines after the first are indented as far as `lead` is wide.
 */
void put_wrapped(FILE *stream, const char *lead, const char *text, size_t width);

/* The same from a cursor that is `indent` columns in, and without the last line's end. */
void put_indented(FILE *stream, size_t indent, const char *text, size_t width);

/* `decimals` applies to seconds. Interned. */
const char *format_value(struct value value, enum unit unit, int decimals);

/* Prints the table's columns that belong in text, squeezed into `width` unless that is 0. */
void put_table(FILE *stream, const struct table *table, size_t width);

void put_notes(FILE *stream, const struct notes *notes, size_t most);

#endif
