#include "src/common/options.h"

#include <stdlib.h>
#include <strings.h>

#include "src/common/choices.h"
#include "src/common/text.h"

#define FAIL(parser, ...) (snprintf((parser)->error, sizeof(parser)->error, __VA_ARGS__), false)

bool option_is_next(const char *argument)
{
    return argument && argument[0] == '-' && argument[1] && strcmp(argument, "--") != 0;
}

static uint64_t bit_of(const struct option_parser *parser, const struct option_spec *spec)
{
    return UINT64_C(1) << (spec - parser->specs);
}

bool option_was_given(const struct option_parser *parser, const char *name)
{
    for (const struct option_spec *spec = parser->specs; spec->name; spec++)
        if (strcmp(spec->name, name) == 0)
            return parser->given & bit_of(parser, spec);
    return false;
}

static bool store_quantity(struct option_parser *parser, const struct option_spec *spec,
                           const char *word, double *value)
{
    if (quantity_parse(spec->quantity, word, value) && *value >= spec->lowest &&
        *value <= spec->highest)
        return true;
    return FAIL(parser, "--%s takes %s, from %.10g to %.10g %s; not '%s'", spec->name,
                quantity_forms(spec->quantity), spec->lowest, spec->highest,
                quantity_symbol(spec->quantity), word);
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

static bool store(struct option_parser *parser, const struct option_spec *spec, const char *text)
{
    void *value = (char *)parser->values + spec->offset;
    char word[128];
    text_copy(word, sizeof word, text);
    bool is_empty = spec->type == OPTION_LIST
                        ? !text_next_item(&(const char *){text}, word, sizeof word)
                        : !*text_trim(word);
    if (spec->type != OPTION_FLAG && is_empty)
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
        *(int *)value = choice_find(spec->argument, word, strlen(word));
        return *(int *)value >= 0 ||
               FAIL(parser, "--%s takes %s, not '%s'", spec->name, spec->argument, word);
    default:
        return spec->quantity ? store_quantity(parser, spec, word, value)
                              : store_number(parser, spec, word, value);
    }
}

union value {
    const char *text;
    double number;
    long integer;
    int choice;
};

static union value value_of(const struct option_parser *parser, const struct option_spec *spec)
{
    static const size_t sizes[] = {[OPTION_TEXT] = sizeof(const char *),
                                   [OPTION_NUMBER] = sizeof(double),
                                   [OPTION_INTEGER] = sizeof(long),
                                   [OPTION_CHOICE] = sizeof(int)};
    union value value = {0};
    memcpy(&value, (const char *)parser->values + spec->offset, sizes[spec->type]);
    return value;
}

/* A second value would silently take the place of the first. */
static bool store_once(struct option_parser *parser, const struct option_spec *spec,
                       const char *text)
{
    union value before = value_of(parser, spec);
    bool is_repeated = parser->given & bit_of(parser, spec);
    parser->given |= bit_of(parser, spec);
    if (!store(parser, spec, text))
        return false;
    if (!is_repeated ||
        (spec->type == OPTION_TEXT ? strcmp(before.text, text) == 0
                                   : before.integer == value_of(parser, spec).integer))
        return true;
    return FAIL(parser, "--%s is given twice, with different values; it takes one", spec->name);
}

static bool is_unit_of(const struct option_parser *parser, const struct option_spec *spec,
                       const char *number, const char *word)
{
    return spec->quantity && word && *number && !number[strspn(number, "0123456789.eE+-")] &&
           quantity_has_unit(spec->quantity, word) && !parser->names_operand(word);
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
    char with_unit[128];
    if (is_unit_of(parser, spec, text, **arguments)) {
        snprintf(with_unit, sizeof with_unit, "%s %s", text, *(*arguments)++);
        text = with_unit;
    }
    return store_once(parser, spec, text) ? spec : NULL;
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
