#include "reports/symbols/debug_info.h"

#include <dwarf.h>

#include "reports/symbols/function_names.h"
#include "reports/symbols/ranges.h"

enum { SCOPE_DEPTH_MAX = 64 };

struct unit {
    Dwarf_Die die;
    bool is_indexed;
    struct ranges functions; /* each value is a position in `dies`, from 1 */
    ARRAY_OF(Dwarf_Die) dies;
};

/* libdw's own lookup needs .debug_aranges, which clang does not write, and walks a whole unit for
 * each address. */
struct debug_info {
    uint64_t bias;
    struct ranges units; /* each value is a struct unit */
};

#define FOR_CHILDREN(child, parent)                           \
    for (int more = dwarf_child(parent, &(child)); more == 0; \
         more = dwarf_siblingof(&(child), &(child)))

static void add_ranges(struct ranges *ranges, Dwarf_Die *die, uint64_t value)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        ranges_add(ranges, start, end, value, 0);
}

struct debug_info *debug_info_open(Dwarf *dwarf, uint64_t bias)
{
    struct debug_info *info = xcalloc(1, sizeof *info);
    info->bias = bias;
    Dwarf_Die die;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &die, NULL) == 0;) {
        struct unit *unit = xcalloc(1, sizeof *unit);
        size_t before = info->units.list.count;
        unit->die = die;
        add_ranges(&info->units, &die, (uintptr_t)unit);
        if (info->units.list.count == before)
            free(unit);
    }
    ranges_sort(&info->units);
    return info;
}

static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;
    FOR_CHILDREN (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram &&
            (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges))) {
            ARRAY_PUSH(unit->dies, child);
            add_ranges(&unit->functions, &child, unit->dies.count);
        }
        if (tag != DW_TAG_inlined_subroutine && depth < SCOPE_DEPTH_MAX)
            index_functions(unit, &child, depth + 1);
    }
}

static Dwarf_Die *function_at(struct unit *unit, uint64_t address)
{
    if (!unit->is_indexed) {
        index_functions(unit, &unit->die, 0);
        ranges_sort(&unit->functions);
        unit->is_indexed = true;
    }
    uint64_t position = ranges_find(&unit->functions, address);
    return position ? &unit->dies.rows[position - 1] : NULL;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* A linkage name is of use only where it adds a class, namespace or module. */
static const char *name_of(Dwarf_Die *die)
{
    const char *linkage = text_attribute(die, DW_AT_linkage_name),
               *name = text_attribute(die, DW_AT_name);
    if (linkage && (!name || starts_with(linkage, "_Z") || strstr(linkage, "_MOD_")))
        name = linkage;
    return name ? function_name(name) : NULL;
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    FOR_CHILDREN (child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static void set_call_line(struct unit *unit, Dwarf_Die *inlined, struct code_frame *frame)
{
    Dwarf_Files *files;
    size_t count;
    frame->line = number_attribute(inlined, DW_AT_call_line);
    if (frame->line && dwarf_getsrcfiles(&unit->die, &files, &count) == 0)
        frame->file =
            intern(dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL));
}

size_t debug_info_describe(struct debug_info *info, uint64_t address,
                           struct code_frame frames[INLINE_DEPTH_MAX])
{
    address -= info->bias;
    struct unit *unit = (struct unit *)ranges_find(&info->units, address);
    if (!unit)
        return 0;
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0)
        frames[0] = (struct code_frame){NULL, intern(dwarf_linesrc(line, NULL, NULL)),
                                        (uint64_t)number, NULL};

    Dwarf_Die chain[INLINE_DEPTH_MAX], *function = function_at(unit, address);
    if (!function)
        return 1;
    size_t depth = 0;
    Dwarf_Die scope = chain[depth++] = *function;
    while (depth < INLINE_DEPTH_MAX && enter_scope(&scope, address))
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            chain[depth++] = scope;
    for (size_t level = 0; level < depth; level++) {
        Dwarf_Die *die = &chain[depth - 1 - level];
        frames[level].function = name_of(die);
        if (level + 1 < depth)
            set_call_line(unit, die, &frames[level + 1]);
    }
    return depth;
}

static bool calls(Dwarf_Die *site, const char *callee)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_attr(site, DW_AT_call_origin, &attribute) &&
        !dwarf_attr(site, DW_AT_abstract_origin, &attribute))
        return false;
    const char *name =
        dwarf_formref_die(&attribute, &target) ? text_attribute(&target, DW_AT_name) : NULL;
    return name && strcasestr(name, callee);
}

static uint64_t jump_address(Dwarf_Die *site)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    if (dwarf_formaddr(dwarf_attr(site, DW_AT_call_pc, &attribute), &address) == 0)
        return address;
    bool found =
        dwarf_formaddr(dwarf_attr(site, DW_AT_call_return_pc, &attribute), &address) == 0 ||
        dwarf_lowpc(site, &address) == 0;
    return found ? address - 1 : 0;
}

struct jumps {
    size_t count;
    uint64_t address;
};

static void find_jumps(Dwarf_Die *scope, const char *callee, int depth, struct jumps *jumps)
{
    Dwarf_Die child;
    FOR_CHILDREN (child, scope) {
        if ((dwarf_hasattr(&child, DW_AT_call_tail_call) ||
             dwarf_hasattr(&child, DW_AT_GNU_tail_call)) &&
            calls(&child, callee))
            *jumps = (struct jumps){jumps->count + 1, jump_address(&child)};
        else if (depth < SCOPE_DEPTH_MAX)
            find_jumps(&child, callee, depth + 1, jumps);
    }
}

uint64_t debug_info_find_jump(struct debug_info *info, uint64_t entry, const char *callee)
{
    struct unit *unit = (struct unit *)ranges_find(&info->units, entry - info->bias);
    Dwarf_Die *function = unit ? function_at(unit, entry - info->bias) : NULL;
    struct jumps jumps = {0, 0};
    if (function)
        find_jumps(function, callee, 0, &jumps);
    return jumps.count == 1 && jumps.address ? jumps.address + info->bias : entry;
}
