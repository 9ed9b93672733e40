#include "reports/views/formula.h"

#include <ctype.h>
#include <stdlib.h>

#include "src/common/metrics.h"

struct parser {
    const char *rest;
    char word[METRIC_WORD_MAX];
    double (*look_up)(void *context, const char *name);
    void *context;
};

static bool accept(struct parser *parser, const char *word)
{
    if (strcmp(parser->word, word) != 0)
        return false;
    metric_next_word(&parser->rest, parser->word);
    return true;
}

static double sum(struct parser *parser);

static double operand(struct parser *parser)
{
    double value;
    if (accept(parser, "("))
        value = sum(parser);
    else
        value = isdigit((unsigned char)*parser->word)
                    ? strtod(parser->word, NULL)
                    : parser->look_up(parser->context, parser->word);
    metric_next_word(&parser->rest, parser->word);
    return value;
}

static double product(struct parser *parser)
{
    for (double value = operand(parser);;)
        if (accept(parser, "*"))
            value *= operand(parser);
        else if (accept(parser, "/"))
            value /= operand(parser);
        else
            return value;
}

static double sum(struct parser *parser)
{
    for (double value = product(parser);;)
        if (accept(parser, "+"))
            value += product(parser);
        else if (accept(parser, "-"))
            value -= product(parser);
        else
            return value;
}

double formula_evaluate(const char *formula, double (*look_up)(void *, const char *), void *context)
{
    struct parser parser = {.rest = formula, .look_up = look_up, .context = context};
    metric_next_word(&parser.rest, parser.word);
    return sum(&parser);
}
