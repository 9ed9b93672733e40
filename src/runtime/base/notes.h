/* Sentences for the report about what was lost, ignored or not measurable. */
#ifndef HPCPROF_RUNTIME_NOTES_H
#define HPCPROF_RUNTIME_NOTES_H

#include "src/runtime/base/sharing.h"

/* Keeps one copy of each text, and a bounded number of texts. Keeps errno. */
void note_add(const char *format, ...) PRINTF_LIKE(1);

/* For places that a loop can reach millions of times. */
#define NOTE_ONCE(...)             \
    do {                           \
        static bool noted;         \
        if (!PEEK(noted)) {        \
            POKE(noted, true);     \
            note_add(__VA_ARGS__); \
        }                          \
    } while (0)

size_t note_count(void);
const char *note_text(size_t position);

#endif
