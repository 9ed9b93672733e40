/* Text that users type, and text shown to them. */
#ifndef HPCPROF_COMMON_TEXT_H
#define HPCPROF_COMMON_TEXT_H

#include "src/common/base.h"

/* Copies as much as fits, always terminated. */
void text_copy(char *target, size_t size, const char *source);

/* Copies the next item of a comma-separated list, without the spaces around it, and moves `*list`
 * past it. `\,` is a comma within an item. Skips empty items; false at the end. */
bool text_next_item(const char **list, char *item, size_t size);

/* Removes the white space around `text`, in place. */
char *text_trim(char *text);

/* The length of the UTF-8 character that starts `text`: 0 if it is invalid or a control code. */
size_t text_printable_length(const char *text);

/* Copies `source` with each byte that is not printable UTF-8 written as \xNN. */
void text_escape(char *target, size_t size, const char *source);

/* The closest few of the names offered for a misspelt word. */
struct suggestions {
    const char *typed;
    size_t count;
    struct {
        char name[128];
        size_t distance;
    } best[3];
};

void suggestions_offer(struct suggestions *suggestions, const char *name);
/* Writes "a, b or c". */
void suggestions_format(const struct suggestions *suggestions, char *text, size_t size);

#endif
