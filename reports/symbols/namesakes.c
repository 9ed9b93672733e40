#include "reports/symbols/namesakes.h"

#include <inttypes.h>

#include "reports/base/intern.h"
#include "reports/symbols/demangle.h"
#include "reports/symbols/function_names.h"
#include "src/format/record.h"

struct group {
    const char *key; /* the short name */
    struct function *latest;
};

/* One of a group's different functions. */
struct member {
    struct identity {
        const char *signature, *scope, *file;
        uint64_t line, column, copy;
    } key;
    bool is_external;
    const char *stem; /* the short name, or the signature if the group has overloads */
    const char *name;
};

/* In the order tried. A line comes late, since it changes whenever the file is edited. */
enum place { NO_PLACE, BY_FILE, BY_SCOPE, BY_FOLDER, BY_LINE, BY_PATH, PLACES };

struct tally {
    const char *key;
    uint64_t count;
};

void namesakes_init(struct namesakes *namesakes)
{
    namesakes->groups = MAP_OF(struct group);
}

void namesakes_add(struct namesakes *namesakes, struct function *function)
{
    function->short_name = function_name(function->base);
    struct group *group = map_obtain(&namesakes->groups, &function->short_name);
    function->earlier_namesake = group->latest;
    group->latest = function;
}

const char *function_file(struct function *function)
{
    if (function->find_file)
        function->file = function->find_file(function);
    function->find_file = NULL;
    return function->file;
}

static struct member *member_for(struct map *members, struct function *function)
{
    struct identity identity = {symbol_is_mangled(function->base) ? demangle(function->base, true)
                                                                  : NULL};
    if (!function->is_external)
        identity = (struct identity){identity.signature, function->scope,  function_file(function),
                                     function->line,     function->column, function->copy};
    struct member *member = map_obtain(members, &identity);
    member->is_external |= function->is_external;
    return member;
}

static const char *folder_and_file(const char *path)
{
    const char *start = file_name_of(path);
    if (start > path)
        start--;
    while (start > path && start[-1] != '/')
        start--;
    return start;
}

/* NULL if that place is not known. */
static const char *describe_place(const struct member *member, enum place place)
{
    const char *file = member->key.file;
    if (place == BY_SCOPE)
        return member->key.scope ? intern_format("in %s", member->key.scope) : NULL;
    if (!file || (place == BY_LINE && !member->key.line))
        return NULL;
    if (place == BY_LINE)
        return intern_format("%s:%" PRIu64, file_name_of(file), member->key.line);
    if (place == BY_FILE)
        return file_name_of(file);
    return place == BY_FOLDER ? folder_and_file(file) : file;
}

static const char *name_with_place(const struct member *member, enum place place)
{
    if (place == NO_PLACE)
        return member->stem;
    const char *text = describe_place(member, place);
    return text ? intern_format("%s (%s)", member->stem, text) : NULL;
}

static uint64_t *count_of(struct map *tallies, const char *name)
{
    return &((struct tally *)map_obtain(tallies, &name))->count;
}

static void name_those_unique_by(struct map *members, enum place place, const char *short_name)
{
    struct map tallies = MAP_OF(struct tally);
    FOR_ROWS (item, members->items)
        ++*count_of(&tallies, name_with_place(*item, place));
    FOR_ROWS (item, members->items) {
        struct member *member = *item;
        const char *name = name_with_place(member, place);
        if (!member->name && name && name != short_name && *count_of(&tallies, name) == 1)
            member->name = name;
    }
    map_clear(&tallies);
}

static void number_the_rest(struct map *members)
{
    struct map tallies = MAP_OF(struct tally);
    for (size_t i = members->items.count; i-- > 0;) { /* in the order they were added */
        struct member *member = members->items.rows[i];
        const char *place = describe_place(member, member->key.line ? BY_LINE : BY_FILE);
        const char *opening =
            intern_format("%s (%s%s", member->stem, place ? place : "", place ? " " : "");
        if (!member->name)
            member->name =
                intern_format("%s#%" PRIu64 ")", opening, ++*count_of(&tallies, opening));
    }
    map_clear(&tallies);
}

static bool has_overloads(const struct map *members)
{
    const char *first = NULL;
    FOR_ROWS (item, members->items) {
        const char *signature = ((const struct member *)*item)->key.signature;
        if (first && signature && signature != first)
            return true;
        first = first ? first : signature;
    }
    return false;
}

static void name_members(struct map *members, const char *short_name)
{
    bool shows_signatures = has_overloads(members);
    bool has_plain_external = map_find(members, &(struct identity){0}) != NULL;
    FOR_ROWS (item, members->items) {
        struct member *member = *item;
        const char *signature = member->key.signature;
        member->stem =
            signature && (shows_signatures || (has_plain_external && member->is_external))
                ? signature
                : short_name;
        if (member->is_external || members->items.count == 1)
            member->name = member->stem;
    }
    for (enum place place = NO_PLACE; place < PLACES; place++)
        name_those_unique_by(members, place, short_name);
    number_the_rest(members);
}

const char *namesakes_name(struct namesakes *namesakes, struct function *function)
{
    if (function->name)
        return function->name;
    struct group *group = map_find(&namesakes->groups, &function->short_name);
    if (!group->latest->earlier_namesake)
        return function->name = function->short_name;
    struct map members = MAP_OF(struct member);
    ARRAY_OF(const struct member *) member_of = {0};
    for (struct function *each = group->latest; each; each = each->earlier_namesake)
        ARRAY_PUSH(member_of, member_for(&members, each));
    name_members(&members, function->short_name);
    struct function *each = group->latest;
    FOR_ROWS (member, member_of) {
        each->name = name_bounded((*member)->name);
        each = each->earlier_namesake;
    }
    free(member_of.rows);
    map_clear(&members);
    return function->name;
}
