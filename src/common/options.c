#include "src/common/options.h"

#include <stdlib.h>
#include <strings.h>

#include "src/common/text.h"

#define FAIL(parser, ...) (snprintf((parser)->error, sizeof(parser)->error, __VA_ARGS__), false)

bool option_is_next(const char *argument)
{
    return argument && argument[0] == '-' && argument[1] && strcmp(argument, "--") != 0;
}

static int find_choice(const char *choices, const char *word)
{
    for (int position = 0; *choices; position++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && strncasecmp(choices, word, length) == 0)
            return position;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

static bool store_number(struct option_parser *parser, const struct option_spec *spec,
                         const char *word, void *value)
{
    bool whole = spec->type == OPTION_INTEGER;
    char *end;
    double number = strtod(word, &end);
    end += strcmp(spec->argument, "PERCENT") == 0 && end > word && *end == '%';
    bool in_range = number >= spec->lowest && number <= spec->highest;
    if (*end || !in_range || (whole && number != (double)(long)number))
        return FAIL(parser, "--%s takes a %snumber from %.10g to %.10g, not '%s'", spec->name,
                    whole ? "whole " : "", spec->lowest, spec->highest, word);
    if (whole)
        *(long *)value = (long)number;
    else
        *(double *)value = number;
    return true;
}

static bool extend_list(struct option_parser *parser, const char **list, const char *text)
{
    char *joined = NULL;
    if (*list && asprintf(&joined, "%s,%s", *list, text) < 0)
        return FAIL(parser, "out of memory");
    *list = joined ? joined : text;
    return true;
}

bool option_store(struct option_parser *parser, const struct option_spec *spec, const char *text)
{
    void *value = (char *)parser->values + spec->offset;
    char word[128];
    text_copy(word, sizeof word, text);
    if (spec->type != OPTION_FLAG && !*text_trim(word))
        return FAIL(parser, "--%s needs a value: %s", spec->name, spec->argument);

    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)value = true;
        return true;
    case OPTION_TEXT:
        *(const char **)value = text;
        return true;
    case OPTION_LIST:
        return extend_list(parser, value, text);
    case OPTION_CHOICE:
        *(int *)value = find_choice(spec->argument, word);
        return *(int *)value >= 0 ||
               FAIL(parser, "--%s takes %s, not '%s'", spec->name, spec->argument, word);
    default:
        return store_number(parser, spec, word, value);
    }
}

static const struct option_spec *find_spec(struct option_parser *parser, const char *typed)
{
    const char *name = typed + (typed[1] == '-' ? 2 : 1);
    struct suggestions suggestions = {.typed = name};
    for (const struct option_spec *spec = parser->specs; spec->name; spec++) {
        if (strcasecmp(name, spec->name) == 0 ||
            (strlen(name) == 1 && spec->letters && strchr(spec->letters, *name)))
            return spec;
        suggestions_offer(&suggestions, spec->name);
    }
    if (suggestions.best[0].distance <= SMALLER(3, strlen(name) / 2))
        (void)FAIL(parser, "unknown option %s; did you mean --%s?", typed,
                   suggestions.best[0].name);
    else
        (void)FAIL(parser, "unknown option %s; --help lists the options", typed);
    return NULL;
}

const struct option_spec *option_parse(struct option_parser *parser, char ***arguments)
{
    const char *argument = *(*arguments)++;
    const char *equals = strchr(argument, '=');
    char typed[128];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument, "="), argument);
    const struct option_spec *spec = find_spec(parser, typed);
    if (!spec)
        return NULL;
    if (spec->type == OPTION_FLAG && equals) {
        (void)FAIL(parser, "--%s takes no value", spec->name);
        return NULL;
    }
    const char *text = "";
    if (equals)
        text = equals + 1;
    else if (spec->type != OPTION_FLAG && **arguments && !starts_with(**arguments, "--"))
        text = *(*arguments)++;
    return option_store(parser, spec, text) ? spec : NULL;
}

void options_print_help(FILE *stream, const struct option_spec *specs)
{
    for (const struct option_spec *spec = specs; spec->name; spec++) {
        fputs("  ", stream);
        for (const char *letter = spec->letters; letter && *letter; letter++)
            fprintf(stream, "-%c, ", *letter);
        fprintf(stream, "--%s%s%s\n      %s\n", spec->name, spec->argument ? " " : "",
                spec->argument ? spec->argument : "", spec->help);
    }
}
