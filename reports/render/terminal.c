#include "reports/render/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/common/job.h"
#include "src/common/text.h"

/* mpirun gives its processes a terminal even when its own output goes to a batch job's log. */
bool is_terminal(FILE *stream)
{
    if (!isatty(fileno(stream)))
        return false;
    struct job job;
    job_identify(&job);
    return job.size < 2;
}

size_t terminal_width(FILE *stream)
{
    struct winsize size;
    if (!is_terminal(stream))
        return 0;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : PAGE_WIDTH;
}

void set_style(FILE *stream, enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "0", [STYLE_BOLD] = "1",  [STYLE_DIM] = "2",
        [STYLE_GOOD] = "32", [STYLE_FAIR] = "33", [STYLE_POOR] = "31"};
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    if (is_terminal(stream) && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0))
        fprintf(stream, "\033[%sm", codes[style]);
}

static const char *escaped(const char *text)
{
    enum { BYTES_PER_ESCAPE = 4, SPARE_BYTES = 8 };
    size_t size = BYTES_PER_ESCAPE * strlen(text) + SPARE_BYTES;
    char *copy = xmalloc(size);
    text_escape(copy, size, text);
    const char *kept = intern(copy);
    free(copy);
    return kept;
}

const char *printable(const char *text)
{
    const char *at = text;
    for (size_t length; (length = text_printable_length(at));)
        at += length;
    if (!*at)
        return text;
    return escaped(text);
}

/* In UTF-8, the later bytes of a character begin with the bits 10. */
static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        if (starts_character(*text))
            width++;
    return width;
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && (count > 0 || !starts_character(*text)); text++)
        if (starts_character(*text))
            count--;
    return text;
}

const char *shortened(const char *text, size_t width)
{
    enum { HEAD_ONE_IN = 3 }; /* the end of a name tells more than its start */
    size_t full = text_width(text);
    if (full <= width)
        return text;
    size_t kept = difference(width, strlen("..")), head = kept / HEAD_ONE_IN, tail = kept - head;
    return intern_format("%.*s..%s", (int)(skip_characters(text, head) - text), text,
                         skip_characters(text, full - tail));
}

void put_indented(FILE *stream, size_t indent, const char *text, size_t width)
{
    enum { NARROWEST_PARAGRAPH = 20 };
    size_t room = LARGER(difference(width, indent), NARROWEST_PARAGRAPH);
    for (text = printable(text);;) {
        const char *end = skip_characters(text, room);
        const char *space = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
        /* A word longer than the line, such as a path, stays whole. */
        end = space ? space : end + strcspn(end, " ");
        fprintf(stream, "%.*s", (int)(end - text), text);
        text = end + strspn(end, " ");
        if (!*text)
            return;
        fprintf(stream, "\n%*s", (int)indent, "");
    }
}

void put_wrapped(FILE *stream, const char *lead, const char *text, size_t width)
{
    fputs(lead, stream);
    put_indented(stream, text_width(lead), text, width);
    putc('\n', stream);
}

/* From here on, %.4g would use an exponent. */
#define FIVE_DIGITS 1e4

enum { RATIO_DECIMALS = 2 };

const char *format_value(struct value value, enum unit unit, int decimals)
{
    if (value.type == VALUE_NULL)
        return "n/a";
    if (value.type == VALUE_TEXT)
        return printable(value.text);
    if (value.type == VALUE_BOOLEAN)
        return value.integer ? "yes" : "no";
    if (unit == BYTES)
        return format_bytes(number_of(value));
    if (value.type == VALUE_INTEGER)
        return intern_format("%" PRIu64, value.integer);
    if (unit == CHANGE)
        return intern_format("%+.1f%%", 100 * value.real);
    if (unit == PLAIN)
        return intern_format(fabs(value.real) >= FIVE_DIGITS ? "%.0f" : "%.4g", value.real);
    return intern_format("%.*f", unit == RATIO ? RATIO_DECIMALS : decimals, value.real);
}

void put_notes(FILE *stream, const struct notes *notes, size_t most)
{
    if (notes->list.count)
        putc('\n', stream);
    for (size_t i = 0; i < SMALLER(notes->list.count, most); i++)
        put_wrapped(stream, "Note: ", notes->list.rows[i], PAGE_WIDTH);
    if (notes->list.count > most)
        fprintf(stream, "Note: there are %zu more; any other view lists them all.\n",
                notes->list.count - most);
}
