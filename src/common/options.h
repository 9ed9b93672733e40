/* Command-line options, declared once for parsing and for help. A long option takes one dash or
 * two, any letter case, and its value after `=` or as the next argument. Only a list may be
 * repeated with another value. */
#ifndef HPCPROF_COMMON_OPTIONS_H
#define HPCPROF_COMMON_OPTIONS_H

#include <stdio.h>

#include "src/common/message.h"
#include "src/common/quantity.h"

enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char *, pointing into the argument */
    OPTION_LIST,    /* const char *; repeating the option extends the comma-separated list */
    OPTION_NUMBER,  /* double, from `lowest` to `highest` */
    OPTION_INTEGER, /* long, likewise */
    OPTION_CHOICE,  /* int: the position among the |-separated words of `argument` */
};

struct option_spec {
    const char *name;
    const char *letters; /* one-letter aliases, or NULL */
    enum option_type type;
    size_t offset; /* of the value in the caller's struct */
    const char *argument;
    const char *help;
    double lowest, highest;
    const struct quantity *quantity; /* of an OPTION_NUMBER that may have a unit */
};

/* `specs` has at most 64 options, and ends with an entry whose name is NULL. */
struct option_parser {
    const struct option_spec *specs;
    void *values;
    /* Whether a word that could be a number's unit, as in `--duration 10 s`, names an operand. */
    bool (*names_operand)(const char *word);
    uint64_t given; /* a bit for each of `specs` */
    char error[MESSAGE_MAX];
};

/* Whether the argument looks like an option rather than an operand. */
bool option_is_next(const char *argument);

/* Parses the option at (*arguments)[0] and moves past it. NULL, with `error` set, if it is wrong.
 */
const struct option_spec *option_parse(struct option_parser *parser, char ***arguments);

bool option_was_given(const struct option_parser *parser, const char *name);

void options_print_help(FILE *stream, const struct option_spec *specs);

#endif
