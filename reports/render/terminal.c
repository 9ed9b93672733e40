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
    static const char *const codes[] = {"0", "1", "2", "32", "33", "31"};
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    if (is_terminal(stream) && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0))
        fprintf(stream, "\033[%sm", codes[style]);
}

const char *printable(const char *text)
{
    const char *at = text;
    for (size_t length; (length = text_printable_length(at));)
        at += length;
    if (!*at)
        return text;
    size_t size = 4 * strlen(text) + 8;
    char *escaped = xmalloc(size);
    text_escape(escaped, size, text);
    const char *kept = intern(escaped);
    free(escaped);
    return kept;
}

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && (count > 0 || !starts_character(*text)); text++)
        count -= starts_character(*text);
    return text;
}

const char *shortened(const char *text, size_t width)
{
    size_t full = text_width(text), kept = width > 2 ? width - 2 : 0;
    if (full <= width)
        return text;
    return intern_format("%.*s..%s", (int)(skip_characters(text, kept / 3) - text), text,
                         skip_characters(text, full - (kept - kept / 3)));
}

void put_indented(FILE *stream, size_t indent, const char *text, size_t width)
{
    size_t room = LARGER(difference(width, indent), 20);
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

static const char *format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return intern_format("%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}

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
        return intern_format(fabs(value.real) >= 1e4 ? "%.0f" : "%.4g", value.real);
    return intern_format("%.*f", unit == RATIO ? 2 : decimals, value.real);
}

const char *format_duration(double seconds)
{
    if (seconds >= 0.9995 || seconds == 0)
        return intern_format(seconds >= 99.5 ? "%.0f s" : "%.3g s", seconds);
    return seconds >= 0.9995e-3 ? intern_format("%.3g ms", seconds * 1e3)
                                : intern_format("%.3g us", seconds * 1e6);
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
