#include "src/runtime/base/notes.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "src/common/text.h"

enum { NOTES_MAX = 64, NOTE_BYTES = 400 };

static struct lock lock;
static char texts[NOTES_MAX][NOTE_BYTES];
static size_t count;

static bool is_known(const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return true;
    return false;
}

void note_add(const char *format, ...)
{
    if (note_count() == NOTES_MAX)
        return;
    int saved_errno = errno;
    char text[NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    if (lock_take_within(&lock, NS_PER_SECOND)) {
        if (count < NOTES_MAX && !is_known(text)) {
            text_copy(texts[count], NOTE_BYTES,
                      count + 1 < NOTES_MAX ? text : "Further notes were dropped.");
            PUBLISH(count, count + 1);
        }
        lock_release(&lock);
    }
    errno = saved_errno;
}

size_t note_count(void)
{
    return ACQUIRE(count);
}

const char *note_text(size_t position)
{
    return texts[position];
}
