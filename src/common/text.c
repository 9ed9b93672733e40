#include "src/common/text.h"

#include <ctype.h>
#include <stdio.h>

void text_copy(char *target, size_t size, const char *source)
{
    size_t length = strnlen(source, size - 1);
    memmove(target, source, length);
    target[length] = '\0';
}

char *text_trim(char *text)
{
    size_t length = strlen(text), blank = 0;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    while (blank < length && isspace((unsigned char)text[blank]))
        blank++;
    memmove(text, text + blank, length - blank);
    text[length - blank] = '\0';
    return text;
}

bool text_next_item(const char **list, char *item, size_t size)
{
    const char *next = *list + strspn(*list, ", \t\r\n");
    size_t length = 0;
    for (; *next && *next != ','; next++) {
        if (next[0] == '\\' && next[1] == ',')
            next++;
        if (length + 1 < size)
            item[length++] = *next;
    }
    item[length] = '\0';
    *list = next;
    return *text_trim(item) != '\0';
}

size_t text_printable_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= 0x20 && bytes[0] != 0x7f;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    /* The two-byte range starts after the C1 controls, which terminals obey too. */
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= lowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void text_escape(char *target, size_t size, const char *source)
{
    enum { LONGEST = 4 };
    size_t used = 0;
    while (*source && used + LONGEST < size) {
        size_t length = text_printable_length(source);
        if (length) {
            memcpy(target + used, source, length);
            used += length;
            source += length;
        } else {
            used +=
                (size_t)snprintf(target + used, size - used, "\\x%02x", (unsigned char)*source++);
        }
    }
    target[used] = '\0';
}

/* Levenshtein distance, ignoring letter case and whatever follows the first 127 bytes. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[128], width = strnlen(b, COUNT_OF(row) - 1);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < COUNT_OF(row); i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            bool differs = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            size_t replaced = diagonal + differs, shifted = SMALLER(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = SMALLER(replaced, shifted);
        }
    }
    return row[width];
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
    size_t distance = edit_distance(suggestions->typed, name);
    if (strlen(suggestions->typed) >= 3 && strcasestr(name, suggestions->typed))
        distance = SMALLER(distance, 2);
    for (size_t i = 0; i < suggestions->count; i++)
        if (strcmp(suggestions->best[i].name, name) == 0)
            return;
    size_t place = suggestions->count;
    for (; place > 0 && suggestions->best[place - 1].distance > distance; place--)
        if (place < COUNT_OF(suggestions->best))
            suggestions->best[place] = suggestions->best[place - 1];
    if (place == COUNT_OF(suggestions->best))
        return;
    text_copy(suggestions->best[place].name, sizeof suggestions->best[place].name, name);
    suggestions->best[place].distance = distance;
    suggestions->count = SMALLER(suggestions->count + 1, COUNT_OF(suggestions->best));
}

void suggestions_format(const struct suggestions *suggestions, char *text, size_t size)
{
    size_t count = suggestions->count, used = 0;
    while (count > 1 && suggestions->best[count - 1].distance > suggestions->best[0].distance + 2)
        count--;
    text[0] = '\0';
    for (size_t i = 0; i < count && used < size; i++) {
        const char *separator = i == 0 ? "" : i + 1 == count ? " or " : ", ";
        used += (size_t)snprintf(text + used, size - used, "%s%s", separator,
                                 suggestions->best[i].name);
    }
}
