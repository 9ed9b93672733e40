#include "src/common/secret_names.h"

#include "src/common/choices.h"

/* These count anywhere in a name, and glued to the end of another word, as in PGPASSWORD. */
#define ALWAYS_SECRET                                                                          \
    "password|passwords|passwd|passphrase|passcode|secret|secrets|apikey|accesskey|secretkey|" \
    "privatekey|authkey|credential|credentials|authorization|storepass|keypass|sshpass|dbpass"
/* A last word that makes the name one of something else: --password-file. */
#define ABOUT_A_SECRET                                                                          \
    "file|files|path|dir|fd|stdin|env|command|cmd|prompt|name|type|mode|method|policy|url|len|" \
    "length|size|bits|count|min|max|timeout|helper|provider"
/* These count as the last word only. */
#define SECRET_AT_END "pw|psk|jwt|bearer|creds|cookie|auth|passin|passout"
#define BEFORE_A_SECRET_KEY                                                                 \
    "api|access|private|auth|account|app|client|license|licence|encryption|signing|master|" \
    "session|shared|subscription|storage"
/* A word that makes the next one innocent: --no-password, --eos-token, --low-pass. */
#define BEFORE_A_SWITCH "no|ask|use|skip|show|prompt|enable|disable|require|with|without"
#define BEFORE_AN_INNOCENT_TOKEN \
    "max|min|num|per|eos|bos|pad|unk|sep|cls|mask|start|stop|end|next|first|last"
#define BEFORE_AN_INNOCENT_PASS \
    "low|high|band|one|two|single|multi|first|second|last|by|per|render|forward|backward|max|num"

struct word {
    const char *text;
    size_t length;
};

/* Not <ctype.h>, which follows the program's locale. */
static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_one_of(struct word word, const char *choices)
{
    return choice_find(choices, word.text, word.length) >= 0;
}

static bool ends_in_one_of(struct word word, const char *choices)
{
    for (; word.length > 0; word.text++, word.length--)
        if (is_one_of(word, choices))
            return true;
    return false;
}

/* An empty word at the end. */
static struct word take_word(const char **at, const char *end, bool by_case)
{
    while (*at < end && !is_upper(**at) && !is_lower(**at))
        ++*at;
    const char *start = *at;
    while (*at < end &&
           (is_lower(**at) || (is_upper(**at) && !(by_case && *at > start && is_lower((*at)[-1])))))
        ++*at;
    return (struct word){start, (size_t)(*at - start)};
}

static enum secret_name judge_last(struct word before, struct word last)
{
    if (is_one_of(last, SECRET_AT_END) ||
        (ends_in_one_of(last, "token") && !is_one_of(before, BEFORE_AN_INNOCENT_TOKEN)) ||
        (is_one_of(before, "token") && is_one_of(last, "value|string")) ||
        (is_one_of(before, "pass") && is_one_of(last, "word|phrase")))
        return NAME_SECRET;
    if ((is_one_of(last, "pass") && !is_one_of(before, BEFORE_AN_INNOCENT_PASS)) ||
        (is_one_of(last, "key") && !before.length))
        return NAME_SECRET_UNLESS_COUNT;
    return is_one_of(last, "pwd")                     ? NAME_SECRET_UNLESS_PATH
           : is_one_of(last, "key|pat|sig|signature") ? NAME_SECRET_IF_LONG
           : is_one_of(last, "u|user|login")          ? NAME_OF_LOGIN
                                                      : NAME_INNOCENT;
}

static enum secret_name judge(const char *name, const char *end, bool by_case)
{
    struct word before = {"", 0}, last = {"", 0};
    bool has_secret = false;
    for (struct word word; (word = take_word(&name, end, by_case)).length;) {
        before = last;
        last = word;
        has_secret |= ends_in_one_of(last, ALWAYS_SECRET) && !is_one_of(before, BEFORE_A_SWITCH);
        has_secret |= is_one_of(last, "key|token") && is_one_of(before, BEFORE_A_SECRET_KEY);
    }
    if (has_secret)
        return is_one_of(last, ABOUT_A_SECRET) ? NAME_INNOCENT : NAME_SECRET;
    return is_one_of(before, BEFORE_A_SWITCH) ? NAME_INNOCENT : judge_last(before, last);
}

/* Case divides the words of clientKey and passwordFile, but not those of PassWD or toKen. */
enum secret_name secret_name_judge(const char *name, size_t length)
{
    enum secret_name verdict = judge(name, name + length, true);
    return verdict != NAME_INNOCENT ? verdict : judge(name, name + length, false);
}
