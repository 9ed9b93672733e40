#include "reports/symbols/function_names.h"

#include <ctype.h>

#include "reports/base/intern.h"
#include "reports/base/memory.h"
#include "reports/symbols/demangle.h"

enum suffix_kind { NO_SUFFIX, NUMBER, CLONE, OUTLINED, SERIAL };

/* A word that ends in `*` stands for all that begin so. */
static const struct {
    const char *word;
    enum suffix_kind kind;
} suffixes[] = {
    {"_omp_fn", OUTLINED},
    {"omp_outlined*", OUTLINED},
    {"lto_priv", SERIAL},
    {"llvm", SERIAL},
    {"__uniq", SERIAL},
    {"cold", CLONE},
    {"part", CLONE},
    {"__part", CLONE},
    {"constprop", CLONE},
    {"isra", CLONE},
    {"clone", CLONE},
    {"localalias", CLONE},
    {"specialized", CLONE},
    {"extracted", CLONE},
    {"argprom", CLONE},
    {"simdclone", CLONE},
    {"_omp_cpyfn", CLONE},
    {"_loopfn", CLONE},
    {"omp", CLONE},
    {"cfi", CLONE},
    {"DIR", CLONE}, /* Intel's compilers */
    {"", CLONE},
    {"resolver", CLONE}, /* and from here, one for each processor */
    {"ifunc", CLONE},
    {"default", CLONE},
    {"arch_*", CLONE},
    {"avx*", CLONE},
    {"sse*", CLONE},
    {"ssse3", CLONE},
    {"fma*", CLONE},
    {"bmi*", CLONE},
    {"popcnt", CLONE},
    {"_M*", CLONE},
};

static enum suffix_kind kind_of_suffix(const char *word)
{
    size_t length = strcspn(word, ".");
    if (length && strspn(word, "0123456789") == length)
        return NUMBER;
    if (length == 1 && isupper((unsigned char)*word)) /* Intel's code for a processor */
        return CLONE;
    if (memmem(word, length, "_MOD_", strlen("_MOD_"))) /* a Fortran submodule */
        return NO_SUFFIX;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        size_t stem = strcspn(suffixes[i].word, "*");
        if ((suffixes[i].word[stem] ? stem <= length : stem == length) &&
            strncmp(word, suffixes[i].word, stem) == 0)
            return suffixes[i].kind;
    }
    return NO_SUFFIX;
}

bool symbol_is_mangled(const char *base)
{
    return starts_with(base, "_Z") ||
           (starts_with(base, "_R") && base[2] && strchr("CINMXY", base[2]));
}

/* Rust's older form has dots within it, and ends in "17h", 16 digits and "E". */
static const char *end_of_mangled(const char *symbol)
{
    enum { HASH_DIGITS = 16 };
    for (const char *hash = symbol; (hash = strstr(hash, "17h"));) {
        hash += strlen("17h");
        if (strspn(hash, "0123456789abcdef") == HASH_DIGITS && hash[HASH_DIGITS] == 'E')
            return strchrnul(hash, '.');
    }
    return strchrnul(symbol, '.');
}

static const char *end_of_base(const char *symbol)
{
    if (symbol_is_mangled(symbol))
        return end_of_mangled(symbol);
    const char *dot = strchrnul(symbol, '.');
    if (dot == symbol)
        return symbol + strlen(symbol);
    while (*dot && kind_of_suffix(dot + 1) == NO_SUFFIX)
        dot = strchrnul(dot + 1, '.');
    return dot;
}

struct symbol_parts symbol_split(const char *symbol)
{
    if (starts_with(symbol, ".omp") || starts_with(symbol, "__omp_outlined"))
        return (struct symbol_parts){.is_outlined = true};
    const char *end = end_of_base(symbol);
    struct symbol_parts parts = {*end ? intern_format("%.*s", (int)(end - symbol), symbol)
                                      : intern(symbol)};
    enum suffix_kind previous = SERIAL;
    for (const char *dot = end; *dot; dot = strchrnul(dot + 1, '.')) {
        enum suffix_kind kind = kind_of_suffix(dot + 1);
        if (kind == NUMBER && previous == SERIAL)
            parts.serial = hash_bytes(parts.serial + 1, dot, strcspn(dot + 1, ".") + 1);
        parts.is_clone |= kind != NUMBER && kind != SERIAL;
        parts.is_outlined |= kind == OUTLINED;
        previous = kind;
    }
    return parts;
}

/* `L` before a name marks it static; the others are an unnamed namespace and clang's lambdas. */
bool symbol_is_internal(const char *base)
{
    for (const char *mark = base; (mark = strchr(mark, 'L')); mark++)
        if (isdigit((unsigned char)mark[1]))
            return true;
    return starts_with(base, "_ZL") || strstr(base, "_GLOBAL__N") || strstr(base, "$_");
}

const char *function_name(const char *base)
{
    const char *demangled =
        symbol_is_mangled(base) || starts_with(base, "_GLOBAL_") ? demangle(base, false) : NULL;
    const char *procedure = starts_with(base, "__") ? strstr(base + 2, "_MOD_") : NULL;
    if (demangled)
        return demangled;
    return name_bounded(procedure ? intern_format("%.*s::%s", (int)(procedure - base - 2), base + 2,
                                                  procedure + strlen("_MOD_"))
                                  : base);
}

static size_t length_before_mark(const char *name)
{
    return strlen(name) - (ends_with(name, OPENMP_MARK) ? strlen(OPENMP_MARK) : 0);
}

const char *function_name_unmarked(const char *name)
{
    size_t length = length_before_mark(name);
    return name[length] ? intern_format("%.*s", (int)length, name) : intern(name);
}

const char *function_name_bounded(const char *name)
{
    size_t length = length_before_mark(name);
    if (length <= NAME_BYTES_MAX)
        return intern(name);
    char *unmarked = xstrndup(name, length);
    const char *bounded = intern_format("%s%s", name_bounded(unmarked), name + length);
    free(unmarked);
    return bounded;
}

/* Where the parenthesis opens that the first `length` bytes end with; `length` if there is none. */
static size_t last_parenthesis(const char *name, size_t length)
{
    size_t open = 0;
    for (size_t at = length; at-- > 1 && name[length - 1] == ')';) {
        if (name[at] == ')')
            open++;
        else if (name[at] == '(')
            open--;
        if (!open)
            return at;
    }
    return length;
}

static bool has_before(const char *name, size_t length, const char *text)
{
    return length >= strlen(text) && starts_with(name + length - strlen(text), text);
}

const char *function_name_unqualified(const char *name)
{
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    size_t length = length_before_mark(name), place = last_parenthesis(name, length);
    const char *mark = name + length;
    if (place < length && name[place - 1] == ' ')
        length = place - 1;
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        length -= has_before(name, length, qualifiers[i]) ? strlen(qualifiers[i]) : 0;
    if (!has_before(name, length, "operator()"))
        length = last_parenthesis(name, length);
    return intern_format("%.*s%s", (int)length, name, mark);
}
