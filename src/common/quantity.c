#include "src/common/quantity.h"

#include <ctype.h>
#include <stdlib.h>

#include "src/common/choices.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

/* In nanoseconds or bytes: whole numbers, so that 10us is exactly what 0.01 ms is. */
#define SECOND 1e9
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

struct unit {
    const char *names;
    double size;
};

static const struct unit time_units[] = {
    {"ns|nsec|nanosecond|nanoseconds", 1},
    {"us|\xc2\xb5s|\xce\xbcs|usec|usecs|microsecond|microseconds", 1e3},
    {"ms|msec|msecs|millisecond|milliseconds", 1e6},
    {"s|sec|secs|second|seconds", SECOND},
    {"m|min|mins|minute|minutes", MINUTE},
    {"h|hr|hrs|hour|hours", HOUR},
    {"d|day|days", DAY},
    {0},
};

static const struct unit size_units[] = {
    {"b|byte|bytes", 1},
    {"k|kb|kilobyte|kilobytes", 1e3},
    {"m|mb|megabyte|megabytes", 1e6},
    {"g|gb|gigabyte|gigabytes", 1e9},
    {"t|tb|terabyte|terabytes", 1e12},
    {"ki|kib", 0x1p10},
    {"mi|mib", 0x1p20},
    {"gi|gib", 0x1p30},
    {"ti|tib", 0x1p40},
    {0},
};

struct quantity {
    const struct unit *units;
    const char *symbol, *forms;
    double size;
};

#define TIME_FORMS ", a number with a unit (ns, us, ms, s, m or min, h, d), or hh:mm:ss"

const struct quantity quantity_seconds = {time_units, "s", "seconds" TIME_FORMS, SECOND};
const struct quantity quantity_milliseconds = {time_units, "ms", "milliseconds" TIME_FORMS, 1e6};
const struct quantity quantity_megabytes = {
    size_units, "MB",
    "megabytes, or a number with a unit (B, kB, MB, GB, TB, KiB, MiB, GiB, TiB, or k, M, G, T)",
    1e6};

/* 0 if the word is not a unit. */
static double size_of_unit(const struct quantity *quantity, const char *word, size_t length)
{
    for (const struct unit *unit = quantity->units; unit->names; unit++)
        if (choice_find(unit->names, word, length) >= 0)
            return unit->size;
    return 0;
}

bool quantity_has_unit(const struct quantity *quantity, const char *word)
{
    return size_of_unit(quantity, word, strlen(word)) > 0;
}

/* strtod alone would also take signs, "inf" and hexadecimal. */
static bool take_number(const char **text, double *number)
{
    char *end;
    *number = strtod(*text, &end);
    size_t length = (size_t)(end - *text);
    bool is_decimal = length > 0 && **text != '-' && strspn(*text, DIGITS ".eE+-") >= length;
    *text = end + strspn(end, BLANKS);
    return is_decimal;
}

/* As batch systems write it. The largest field may be of any size, and the seconds a fraction. */
static bool parse_clock(const char *text, double *ns)
{
    enum { FIELDS_MAX = 3 };
    double days = 0, seconds = 0;
    bool has_days = isdigit((unsigned char)*text) && text[strspn(text, DIGITS)] == '-';
    if (has_days && (!take_number(&text, &days) || *text++ != '-'))
        return false;
    for (int fields = 1; fields <= FIELDS_MAX; fields++) {
        double field;
        bool is_whole = text[strspn(text, DIGITS)] == ':';
        if (!take_number(&text, &field) || (fields > 1 && field >= 60))
            return false;
        seconds = 60 * seconds + field;
        *ns = days * DAY + seconds * SECOND;
        if (!*text)
            return !has_days || fields == FIELDS_MAX;
        if (!is_whole)
            return false;
        text++;
    }
    return false;
}

/* Only a time may have several parts, each in a smaller unit than the one before. */
static bool parse_parts(const struct quantity *quantity, const char *text, double *total)
{
    *total = 0;
    for (double previous_unit = 0; *text; text += strspn(text, BLANKS)) {
        double number;
        if (!take_number(&text, &number))
            return false;
        size_t length = strcspn(text, DIGITS BLANKS);
        double unit = size_of_unit(quantity, text, length);
        if (unit == 0 ||
            (previous_unit > 0 && (unit >= previous_unit || quantity->units != time_units)))
            return false;
        *total += number * unit;
        previous_unit = unit;
        text += length;
    }
    return true;
}

bool quantity_parse(const struct quantity *quantity, const char *text, double *value)
{
    text += strspn(text, BLANKS);
    const char *rest = text;
    if (!take_number(&rest, value))
        return false;
    if (!*rest)
        return true;
    double total = 0;
    bool is_valid = quantity->units == time_units && strchr(text, ':')
                        ? parse_clock(text, &total)
                        : parse_parts(quantity, text, &total);
    *value = total / quantity->size;
    return is_valid;
}

const char *quantity_symbol(const struct quantity *quantity)
{
    return quantity->symbol;
}

const char *quantity_forms(const struct quantity *quantity)
{
    return quantity->forms;
}
