#include "src/runtime/base/notes.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "src/common/text.h"

enum { NOTES_MAX = 64, NOTE_BYTES = 400 };

static struct {
    struct lock lock;
    size_t count;
    char texts[NOTES_MAX][NOTE_BYTES];
} notes;

static bool is_known(const char *text)
{
    for (size_t i = 0; i < notes.count; i++)
        if (strcmp(notes.texts[i], text) == 0)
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

    if (lock_take_within(&notes.lock, NS_PER_SECOND)) {
        if (notes.count < NOTES_MAX && !is_known(text)) {
            text_copy(notes.texts[notes.count], NOTE_BYTES,
                      notes.count + 1 < NOTES_MAX ? text : "Further notes were dropped.");
            PUBLISH(notes.count, notes.count + 1);
        }
        lock_release(&notes.lock);
    }
    errno = saved_errno;
}

size_t note_count(void)
{
    return ACQUIRE(notes.count);
}

const char *note_text(size_t position)
{
    return notes.texts[position];
}
