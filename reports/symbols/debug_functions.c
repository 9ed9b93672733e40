/* A function's clones and inlined copies all lead, within a unit, to one entry: its root. */
#include "reports/symbols/debug_functions.h"

#include <dwarf.h>

#include "reports/base/intern.h"
#include "reports/symbols/attributes.h"
#include "reports/symbols/demangle.h"
#include "src/format/record.h"

struct root {
    const void *key; /* the entry's address */
    const char *scope;
    Dwarf_Die closure; /* GCC gives the line of a lambda only for its type */
    struct function *function;
};

struct described {
    struct function function;
    const struct unit *unit;
    Dwarf_Attribute file;
    bool is_private_to_unit; /* a template of one of its unnamed types */
    struct declaration *declaration;
};

/* A local function that has no linkage name, which is all that GCC gives them. Only where it has
 * code of its own is there a symbol, with its namespace; that serves the other units too. */
struct declaration {
    struct declaration_key {
        const char *name, *scope;
        uint64_t line, column, copy;
    } key;
    const char *mangled;
    const void *latest_unit; /* that has a root for it */
};

struct external {
    const char *key; /* its linkage name */
    struct function *function;
};

struct scope {
    Dwarf_Die *die;
    struct scope *outer;
    int depth;
    const char *text;
};

/* An entry with code. */
struct instance {
    Dwarf_Die die;
    Dwarf_Die enclosing; /* the function that it is nested in, if any */
    struct unit *unit;
};

struct reading {
    struct debug_functions *functions;
    struct unit *unit;
    bool is_link_time; /* then only the inlined copies show which functions have any */
    ARRAY_OF(struct instance) instances;
    ARRAY_OF(struct described *) made;
    struct map declarations, externals;
};

static Dwarf_Die root_of(Dwarf_Die *die)
{
    enum { LINKS_MAX = 16 };
    Dwarf_Die root = *die, next;
    Dwarf_Attribute link;
    for (int i = 0; i < LINKS_MAX; i++) {
        if (!(dwarf_attr(&root, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&root, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &next))
            break;
        root = next;
    }
    return root;
}

struct function *debug_functions_find(const struct debug_functions *functions, Dwarf_Die *die)
{
    Dwarf_Die entry = root_of(die);
    const struct root *root = map_find(&functions->by_root, &entry.addr);
    return root ? root->function : NULL;
}

static const char *scope_text(struct scope *scope)
{
    if (!scope->outer || scope->text)
        return scope->text;
    const char *outer = scope_text(scope->outer), *name = text_attribute(scope->die, DW_AT_name);
    if (name && outer)
        return scope->text = name_bounded(intern_format("%s::%s", outer, name_bounded(name)));
    return scope->text = name ? name_bounded(name) : outer;
}

static Dwarf_Die enclosing_function(const struct scope *scope)
{
    Dwarf_Die found = {0};
    for (; scope && !found.addr; scope = scope->outer) {
        const char *name = text_attribute(scope->die, DW_AT_name);
        if (dwarf_tag(scope->die) == DW_TAG_subprogram && name && !strstr(name, "._omp_fn"))
            found = *scope->die;
    }
    return found;
}

/* Returns whether any of its code has survived the linker. */
static bool index_code(struct unit *unit, Dwarf_Die *die)
{
    size_t before = unit->functions.list.count;
    for (struct piece piece = {0}; unit_next_piece(unit, die, &piece);)
        ranges_add(&unit->functions, piece.start, piece.end, unit->dies.count + 1, 0);
    if (unit->functions.list.count == before)
        return false;
    ARRAY_PUSH(unit->dies, *die);
    return true;
}

static void note_subprogram(struct reading *reading, Dwarf_Die *die, struct scope *scope)
{
    const char *name = own_text_attribute(die, DW_AT_name);
    if (name && scope->outer && !dwarf_hasattr(die, DW_AT_linkage_name)) {
        struct root *root = map_obtain(&reading->functions->by_root, &die->addr);
        root->scope = scope_text(scope);
        if (!dwarf_hasattr(die, DW_AT_decl_line))
            root->closure = *scope->die;
    }
    bool is_nested_body = name && strstr(name, "._omp_fn");
    if (!dwarf_hasattr(die, DW_AT_declaration) &&
        (index_code(reading->unit, die) || dwarf_hasattr(die, DW_AT_inline)))
        ARRAY_PUSH(reading->instances,
                   (struct instance){*die,
                                     is_nested_body ? enclosing_function(scope) : (Dwarf_Die){0},
                                     reading->unit});
}

static void walk(struct reading *reading, struct scope *scope)
{
    Dwarf_Die child;
    FOR_CHILDREN (child, scope->die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            note_subprogram(reading, &child, scope);
        if (tag == DW_TAG_inlined_subroutine && reading->is_link_time)
            ARRAY_PUSH(reading->instances, (struct instance){child, .unit = reading->unit});
        bool may_hold_functions =
            tag == DW_TAG_inlined_subroutine
                ? reading->is_link_time
                : tag != DW_TAG_enumeration_type && tag != DW_TAG_subroutine_type &&
                      (tag != DW_TAG_subprogram || !dwarf_hasattr(&child, DW_AT_declaration) ||
                       !dwarf_hasattr(&child, DW_AT_external));
        if (may_hold_functions && scope->depth < SCOPE_DEPTH_MAX && dwarf_haschildren(&child) > 0)
            walk(reading, &(struct scope){&child, scope, scope->depth + 1});
    }
}

/* Units reach one header by different paths. libdw has put the folder before some files already. */
static const char *plain_path(const char *folder, const char *file)
{
    bool is_whole =
        *file == '/' || !folder || (starts_with(file, folder) && file[strlen(folder)] == '/');
    char *path = is_whole ? xstrdup(file) : concat(folder, "/", file, NULL);
    char *plain = xcalloc(strlen(path) + 2, 1), *end = plain, *rest;
    bool is_relative = *path != '/';
    for (char *word = strtok_r(path, "/", &rest); word; word = strtok_r(NULL, "/", &rest))
        if (strcmp(word, "..") == 0 && end > plain)
            *(end = strrchr(plain, '/')) = '\0';
        else if (strcmp(word, ".") != 0)
            end = stpcpy(stpcpy(end, "/"), word);
    const char *interned = intern(plain + is_relative);
    free(plain);
    free(path);
    return interned;
}

static const char *find_file(const struct function *function)
{
    struct described described = *(const struct described *)function;
    Dwarf_Die lines = described.unit->lines, entries = described.unit->entries;
    Dwarf_Word number;
    if (described.file.cu && described.file.cu != entries.cu &&
        dwarf_cu_die(described.file.cu, &entries, NULL, NULL, NULL, NULL, NULL, NULL))
        lines = entries;
    const char *file = !described.is_private_to_unit && described.file.cu &&
                               dwarf_formudata(&described.file, &number) == 0
                           ? unit_file(&lines, number)
                           : own_text_attribute(&entries, DW_AT_name);
    return file ? plain_path(own_text_attribute(&lines, DW_AT_comp_dir), file) : NULL;
}

static bool has_unnamed_argument(const char *text)
{
    const char *arguments = text ? strchr(text, '<') : NULL;
    return arguments && (strstr(arguments, "anonymous") || strstr(arguments, "lambda"));
}

/* Roots of one unit that are alike in all that we look at are still different functions. */
static struct declaration *declare(struct reading *reading, struct function *function,
                                   const void *unit)
{
    for (;; function->copy++) {
        struct declaration *declaration =
            map_obtain(&reading->declarations,
                       &(struct declaration_key){function->base, function->scope, function->line,
                                                 function->column, function->copy});
        if (declaration->latest_unit != unit) {
            declaration->latest_unit = unit;
            return declaration;
        }
    }
}

static struct described *describe(struct reading *reading, const struct unit *unit,
                                  Dwarf_Die *place, struct function function)
{
    struct described *described = xcalloc(1, sizeof *described);
    int line = 0, column = 0;
    dwarf_decl_line(place, &line);
    dwarf_decl_column(place, &column);
    function.line = (uint64_t)line;
    function.column = (uint64_t)column;
    function.find_file = find_file;
    *described = (struct described){function, unit};
    dwarf_attr_integrate(place, DW_AT_decl_file, &described->file);
    ARRAY_PUSH(reading->made, described);
    return described;
}

/* A linkage name is of use only where it adds a class, namespace or module. */
static struct function *make_function(struct reading *reading, struct instance *instance,
                                      const struct root *root, const void *root_unit)
{
    Dwarf_Die *die = &instance->die, place = root->closure.addr ? root->closure : *die;
    const char *linkage = text_attribute(die, DW_AT_linkage_name),
               *name = text_attribute(die, DW_AT_name);
    bool is_linked = linkage && (!name || symbol_is_mangled(linkage) || strstr(linkage, "_MOD_"));
    if (!is_linked && !name)
        return NULL;
    struct symbol_parts parts = dwarf_srclang(&instance->unit->entries) == DW_LANG_Go && name
                                    ? (struct symbol_parts){intern(name)}
                                    : symbol_split(is_linked ? linkage : name_bounded(name));
    struct function function = {parts.base, .is_outlined = parts.is_outlined};
    if (parts.is_outlined)
        return &describe(reading, instance->unit, &place, function)->function;
    function.is_external =
        is_linked
            ? !symbol_is_internal(parts.base) || !symbol_is_mangled(parts.base)
            : !root->scope && !strchr(name, '<') && dwarf_hasattr_integrate(die, DW_AT_external);
    function.is_external |= is_linked && dwarf_hasattr_integrate(die, DW_AT_external);
    if (function.is_external) {
        struct external *external = map_obtain(&reading->externals, &parts.base);
        if (!external->function)
            external->function = &describe(reading, instance->unit, &place, function)->function;
        return external->function;
    }
    function.scope = is_linked ? NULL : root->scope;
    struct described *described = describe(reading, instance->unit, &place, function);
    described->is_private_to_unit = has_unnamed_argument(name) ||
                                    has_unnamed_argument(root->scope) ||
                                    (is_linked && strstr(linkage, "_GLOBAL__N"));
    if (!is_linked)
        described->declaration = declare(reading, &described->function, root_unit);
    return &described->function;
}

static struct function *function_of(struct reading *reading, struct instance *instance)
{
    Dwarf_Die entry = root_of(&instance->die);
    struct root *root = map_obtain(&reading->functions->by_root, &entry.addr);
    if (!root->function)
        root->function = make_function(reading, instance, root, entry.cu);
    return root->function;
}

/* As __exp is of exp. */
static bool is_internal_alias(const char *name, const char *symbol)
{
    return starts_with(name, "__") && symbol[0] != '_' && !strstr(name, "_MOD_");
}

static void learn_from_symbol(struct function *function, const struct table_symbol *symbol)
{
    struct described *described = (struct described *)function;
    const char *base = symbol->parts.base;
    if (!base || function->is_outlined || symbol_is_mangled(function->base))
        return;
    /* The linker may have folded several functions into one symbol. */
    bool is_own_mangled = symbol_is_mangled(base) && symbol->function == function;
    if (is_own_mangled && described->declaration) {
        described->declaration->mangled = base;
    } else if (is_own_mangled || is_internal_alias(function->base, base)) {
        function->base = base;
        function->is_external |= symbol->is_global;
    }
}

static void add_instance(struct reading *reading, struct instance *instance, uint64_t bias,
                         struct symbol_table *symbols)
{
    struct function *function = function_of(reading, instance);
    if (!function || dwarf_tag(&instance->die) != DW_TAG_subprogram)
        return;
    if (function->is_outlined && instance->enclosing.addr)
        function->parent =
            function_of(reading, &(struct instance){instance->enclosing, .unit = instance->unit});
    for (struct piece piece = {0}; unit_next_piece(instance->unit, &instance->die, &piece);) {
        struct table_symbol *symbol =
            piece.start ? symbol_table_find(symbols, piece.start + bias) : NULL;
        if (!symbol || symbol->start != piece.start + bias)
            continue;
        if (!symbol->function)
            symbol->function = function;
        learn_from_symbol(function, symbol);
    }
}

void debug_functions_read(struct debug_functions *functions, struct debug_units *units,
                          struct symbol_table *symbols, struct namesakes *namesakes)
{
    functions->by_root = MAP_OF(struct root);
    struct reading reading = {functions, .declarations = MAP_OF(struct declaration),
                              MAP_OF(struct external)};
    FOR_ROWS (unit, units->list) {
        const char *name = own_text_attribute(&unit->entries, DW_AT_name);
        reading.unit = unit;
        reading.is_link_time = name && strcmp(name, "<artificial>") == 0;
        walk(&reading, &(struct scope){&unit->entries});
        ranges_sort(&unit->functions);
    }
    FOR_ROWS (instance, reading.instances)
        add_instance(&reading, instance, units->bias, symbols);
    FOR_ROWS (made, reading.made) {
        struct described *described = *made;
        if (described->declaration && described->declaration->mangled)
            described->function.base = described->declaration->mangled;
        described->declaration = NULL;
        if (!described->function.is_outlined)
            namesakes_add(namesakes, &described->function);
    }
    free(reading.instances.rows);
    free(reading.made.rows);
    map_clear(&reading.declarations);
    map_clear(&reading.externals);
}
