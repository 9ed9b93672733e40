#include "src/common/secrets.h"

#include "src/common/choices.h"
#include "src/common/secret_names.h"

#define MASK "***"
#define BLANKS " \t\r\n"
#define QUOTES "\"'"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_-."
#define SHELL_DELIMITERS BLANKS ";&|)"
#define HTTP_SCHEMES "bearer|basic|token|digest|negotiate|apikey"

enum { LONG_KEY = 16, LONG_TOKEN = 20, COUNT_DIGITS = 2 };

struct scan {
    const char *start, *end;
    const char *argument; /* the one being read */
    bool is_script;       /* it holds shell words, as after `sh -c` */
    char quote;           /* that is open, or 0 */
    enum { P_IS_INNOCENT, P_IS_GLUED, P_IS_PASSWORD } option_p; /* -p, by the program last named */
};

/* Empty for none. */
struct span {
    const char *from, *to;
};

static bool is_in(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_one_of(const char *choices, struct span word)
{
    return choice_find(choices, word.from, (size_t)(word.to - word.from)) >= 0;
}

/* A blank at the start of an argument. */
static char character_before(const struct scan *scan, const char *at)
{
    return (char)(at > scan->argument ? at[-1] : ' ');
}

/* Skips blanks, and the end of the argument if another follows. */
static const char *next_word(const struct scan *scan, const char *at)
{
    at += strspn(at, BLANKS);
    return !*at && at + 1 < scan->end ? at + 1 : at;
}

/* Honours quotes, also those that are escaped because they stand within others. */
static const char *end_of_word(const char *at, const char *delimiters, char outer_quote)
{
    char quote = 0;
    bool is_escaped_quote = false;
    for (; *at && (quote || (*at != outer_quote && !is_in(*at, delimiters))); at++) {
        bool is_escaped = *at == '\\' && at[1];
        at += is_escaped;
        if (quote && *at == quote && is_escaped == is_escaped_quote) {
            quote = 0;
        } else if (!quote && is_in(*at, QUOTES) && (!is_escaped || *at == outer_quote)) {
            quote = *at;
            is_escaped_quote = is_escaped;
        }
    }
    return at;
}

/* Where it is unclear how far a value goes, more is masked rather than less. */
static struct span value_at(const struct scan *scan, const char *name, const char *value)
{
    char before = character_before(scan, name);
    if (scan->is_script && (starts_with(value, MASK ",") || starts_with(value, MASK "}")))
        return (struct span){value, value}; /* masked before */
    if (value > scan->start && !value[-1])
        return (struct span){value, value + strlen(value)};
    if (before == '?' ||
        (before == '&' && memchr(scan->argument, '?', (size_t)(name - scan->argument))))
        return (struct span){value, end_of_word(value, BLANKS "&#", scan->quote)};
    if (is_in(*value, QUOTES "\\") && value[-1] != '=' && *name != '-')
        return (struct span){value, end_of_word(value, SHELL_DELIMITERS ",}", scan->quote)};
    bool is_first_word = scan->argument + strcspn(scan->argument, BLANKS) > name;
    if (!scan->is_script && is_first_word)
        return (struct span){value, value + strlen(value)};
    bool fills_quotes = scan->quote && before == scan->quote;
    return (struct span){value, end_of_word(value,
                                            fills_quotes      ? ""
                                            : scan->is_script ? SHELL_DELIMITERS
                                                              : BLANKS,
                                            scan->quote)};
}

/* Where the value starts in NAME=x, NAME: x, "NAME": x and --NAME x; NULL if none follows. */
static const char *find_value(const struct scan *scan, struct span name)
{
    const char *after = name.to + strspn(name.to, QUOTES "\\]"), *sign = after + strspn(after, " ");
    if (*sign == '=')
        return sign == after ? sign + 1 : sign + 1 + strspn(sign + 1, " ");
    if (*sign == ':' && sign[1] != ':') {
        const char *value = next_word(scan, sign + 1);
        struct span scheme = {value, value + strcspn(value, BLANKS)};
        return is_one_of(HTTP_SCHEMES, scheme) ? next_word(scan, scheme.to) : value;
    }
    bool stands_alone = is_in(character_before(scan, name.from), BLANKS QUOTES "=");
    bool takes_next =
        *name.from == '-' || (name.from > scan->start && is_one_of("bearer|password", name));
    if (!stands_alone || !takes_next || (*after && !is_in(*after, BLANKS)))
        return NULL;
    const char *value = next_word(scan, after);
    if (starts_with(value, "\\\n"))
        value = next_word(scan, value + 1);
    return starts_with(value, "--") ? NULL : value;
}

static struct span secret_part(enum secret_name kind, struct span value)
{
    size_t length = (size_t)(value.to - value.from);
    const char *separator = value.from + strcspn(value.from, ":%");
    bool is_secret = true;
    if (kind == NAME_OF_LOGIN) {
        is_secret = separator < value.to && !is_in(*value.from, DIGITS "/") &&
                    !starts_with(separator, "://");
        value.from = separator + 1;
    } else if (kind == NAME_SECRET_UNLESS_COUNT) {
        is_secret = length > COUNT_DIGITS || strspn(value.from, DIGITS) < length;
    } else if (kind == NAME_SECRET_UNLESS_PATH) {
        is_secret = *value.from != '/';
    } else if (kind == NAME_SECRET_IF_LONG) {
        is_secret = length >= LONG_KEY && !is_in(*value.from, "/.~") &&
                    value.from + strcspn(value.from, DIGITS) < value.to;
    }
    return is_secret ? value : (struct span){0};
}

static struct span named_secret(const struct scan *scan, struct span name)
{
    const char *value = find_value(scan, name);
    enum secret_name kind =
        value ? secret_name_judge(name.from, (size_t)(name.to - name.from)) : NAME_INNOCENT;
    if (kind == NAME_INNOCENT || (kind == NAME_OF_LOGIN && *name.from != '-'))
        return (struct span){0};
    struct scan at_value = *scan;
    if (scan->quote && *name.to == scan->quote) /* it enclosed the name alone */
        at_value.quote = 0;
    return secret_part(kind, value_at(&at_value, name.from, value));
}

/* In scheme://user:password@host. A web address may have a token in the user's place. */
static struct span url_secret(const struct scan *scan, struct span scheme)
{
    const char *user = scheme.to + strlen("://");
    const char *end = user + strcspn(user, scan->is_script ? BLANKS : "");
    const char *path = SMALLER(user + strcspn(user, "/?#"), end);
    const char *colon = *user == '[' ? NULL : memchr(user, ':', (size_t)(path - user));
    const char *at_sign = memrchr(user, '@', (size_t)(path - user));
    /* What follows the colon is no port, so it is a password with a '/' in it, or cut short. */
    if (!at_sign && colon && (colon + 1 == path || colon + 1 + strspn(colon + 1, DIGITS) < path))
        at_sign = memrchr(colon, '@', (size_t)(end - colon));
    if (!at_sign && colon && end == scan->end)
        at_sign = end;
    if (at_sign && colon && colon < at_sign)
        return (struct span){colon + 1, at_sign};
    return at_sign && is_one_of("http|https", scheme) ? (struct span){user, at_sign}
                                                      : (struct span){0};
}

/* In user:password@host, but not in EVENT:MASK@1000 or image:tag@sha256:digest. */
static struct span login_secret(struct span user)
{
    const char *password = user.to + 1;
    const char *at_sign = memrchr(password, '@', strcspn(password, BLANKS "/"));
    if (!at_sign || *password == ':' || starts_with(at_sign, "@sha256:"))
        return (struct span){0};
    struct span host = {at_sign + 1, at_sign + 1 + strspn(at_sign + 1, NAME_CHARACTERS)};
    const char *dot = memchr(host.from, '.', (size_t)(host.to - host.from));
    bool is_address = dot && memchr(dot + 1, '.', (size_t)(host.to - dot - 1));
    return host.to > host.from && (!is_in(*host.from, DIGITS) || is_address)
               ? (struct span){password, at_sign}
               : (struct span){0};
}

static bool is_known_token(struct span word)
{
    static const char *const prefixes[] = {"ghp_",   "gho_", "ghs_", "github_pat_",
                                           "glpat-", "sk-",  "hf_",  "xoxb-",
                                           "xoxp-",  "AKIA", "AIza", "eyJ"};
    for (size_t i = 0; word.to - word.from >= LONG_TOKEN && i < COUNT_OF(prefixes); i++)
        if (starts_with(word.from, prefixes[i])) {
            const char *rest = word.from + strlen(prefixes[i]);
            for (; rest < word.to; rest += strcspn(rest, "_-.") + 1)
                if (strcspn(rest, "_-." BLANKS) >= LONG_KEY)
                    return true;
        }
    return false;
}

/* -p means anything, except to a few programs. */
static struct span secret_of_p(struct scan *scan, struct span word)
{
    if (is_one_of("mysql|mysqldump|mysqladmin|mariadb", word))
        scan->option_p = P_IS_GLUED;
    else if (is_one_of("sshpass|login", word))
        scan->option_p = P_IS_PASSWORD;
    const char *value = word.from + strlen("-p");
    if (scan->option_p == P_IS_INNOCENT || !starts_with(word.from, "-p"))
        return (struct span){0};
    if (scan->option_p == P_IS_PASSWORD)
        value = next_word(scan, value);
    scan->option_p = P_IS_INNOCENT;
    return value_at(scan, word.from, value);
}

static struct span secret_at(struct scan *scan, struct span word)
{
    if (starts_with(word.to, "://"))
        return url_secret(scan, word);
    if (is_known_token(word))
        return word;
    struct span secret = secret_of_p(scan, word);
    if (secret.from == secret.to)
        secret = named_secret(scan, word);
    if (secret.from == secret.to && *word.to == ':' &&
        (word.from == scan->start || word.from[-1] != ':'))
        secret = login_secret(word);
    return secret;
}

/* As in sh -c, bash -lc and python -c. */
static bool announces_script(const char *argument)
{
    return argument[0] == '-' && argument[1] != '-' && strlen(argument) <= strlen("-euxc") &&
           ends_with(argument, "c");
}

/* Keeps track of arguments and quotes. A quote without a partner opens nothing. */
static void pass_character(struct scan *scan, const char *at)
{
    char before = character_before(scan, at);
    if (!*at) {
        scan->is_script = announces_script(scan->argument);
        scan->argument = at + 1;
        scan->quote = 0;
    } else if (before != '\\' && *at == scan->quote) {
        scan->quote = 0;
    } else if (before != '\\' && !scan->quote && is_in(*at, QUOTES) && strchr(at + 1, *at)) {
        scan->quote = *at;
    }
}

static const char *mask(char *target, size_t size, struct scan scan)
{
    size_t used = 0;
    struct span secret = {0};
    for (const char *at = scan.start; at < scan.end && used + 1 < size; at++) {
        bool is_pending = secret.from != secret.to && at < secret.to;
        if (!is_pending && is_in(*at, NAME_CHARACTERS) &&
            (at == scan.start || !is_in(at[-1], NAME_CHARACTERS))) {
            secret = secret_at(&scan, (struct span){at, at + strspn(at, NAME_CHARACTERS)});
            is_pending = secret.from != secret.to;
        }
        if (is_pending && at == secret.from)
            for (const char *sign = MASK; *sign && used + 1 < size; sign++)
                target[used++] = *sign;
        else if (!(is_pending && at > secret.from) && (*at || at + 1 < scan.end))
            target[used++] = (char)(*at ? *at : ' ');
        pass_character(&scan, at);
    }
    target[used] = '\0';
    return target;
}

const char *secrets_mask_arguments(char *target, size_t size, const char *words, size_t length)
{
    return mask(target, size, (struct scan){words, words + length, words});
}

const char *secrets_mask_line(char *target, size_t size, const char *line)
{
    return mask(target, size, (struct scan){line, line + strlen(line) + 1, line, true});
}
