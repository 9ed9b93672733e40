#include "reports/base/notes.h"

enum { NOTES_MAX = 200 };

void notes_push(struct notes *notes, const char *sentence)
{
    if (notes->list.count >= NOTES_MAX)
        sentence = intern("Further notes were left out.");
    for (size_t i = 0; i < notes->list.count; i++)
        if (notes->list.rows[i] == sentence)
            return;
    ARRAY_PUSH(notes->list, sentence);
}

void notes_append(struct notes *notes, const struct notes *more)
{
    for (size_t i = 0; i < more->list.count; i++)
        notes_push(notes, more->list.rows[i]);
}

void notes_prepend(struct notes *notes, const struct notes *first)
{
    struct notes own = *notes;
    *notes = (struct notes){0};
    notes_append(notes, first);
    notes_append(notes, &own);
    free(own.list.rows);
}

const char *notes_join(const struct notes *notes, const char *separator)
{
    const char *joined = NULL;
    for (size_t i = 0; i < notes->list.count; i++)
        joined = joined ? intern_format("%s%s%s", joined, separator, notes->list.rows[i])
                        : notes->list.rows[i];
    return joined;
}
