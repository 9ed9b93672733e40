/* Sets of words, written as "one|two|three". */
#ifndef HPCPROF_COMMON_CHOICES_H
#define HPCPROF_COMMON_CHOICES_H

#include <strings.h>

#include "src/common/base.h"

/* The position of word[0, length) among the choices, in any letter case; -1 if it is not there. */
static inline int choice_find(const char *choices, const char *word, size_t length)
{
    for (int position = 0; *choices; position++) {
        size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && strncasecmp(choices, word, length) == 0)
            return position;
        choices += choice_length + (choices[choice_length] == '|');
    }
    return -1;
}

#endif
