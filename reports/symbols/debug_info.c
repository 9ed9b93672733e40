#include "reports/symbols/debug_info.h"

#include <dwarf.h>

#include "reports/symbols/attributes.h"

static Dwarf_Die *function_at(const struct unit *unit, uint64_t address)
{
    uint64_t position = unit ? ranges_find(&unit->functions, address) : 0;
    return position ? &unit->dies.rows[position - 1] : NULL;
}

static bool holds(const struct unit *unit, Dwarf_Die *die, uint64_t address)
{
    for (struct piece piece = {0}; unit_next_piece(unit, die, &piece);)
        if (address >= piece.start && address < piece.end)
            return true;
    return false;
}

static bool enter_scope(const struct unit *unit, Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    FOR_CHILDREN (child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            holds(unit, &child, address)) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static void set_call_line(struct unit *unit, Dwarf_Die *inlined, struct inline_level *level)
{
    level->line = number_attribute(inlined, DW_AT_call_line);
    if (level->line)
        level->file = intern(unit_file(&unit->lines, number_attribute(inlined, DW_AT_call_file)));
}

void debug_info_describe(const struct debug_info *info, uint64_t address,
                         struct inline_chain *chain)
{
    address -= info->units.bias;
    struct unit *unit = debug_units_find(&info->units, address);
    *chain = (struct inline_chain){1, .gap = unit && unit->gap ? unit->gap : info->units.gap};
    Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->lines, address) : NULL;
    int number = 0;
    if (line && dwarf_lineno(line, &number) == 0 && number > 0)
        chain->levels[0] =
            (struct inline_level){NULL, intern(dwarf_linesrc(line, NULL, NULL)), (uint64_t)number};

    Dwarf_Die dies[INLINE_DEPTH_MAX], *function = function_at(unit, address);
    if (!function)
        return;
    Dwarf_Die scope = dies[0] = *function;
    while (chain->depth < INLINE_DEPTH_MAX && enter_scope(unit, &scope, address))
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            dies[chain->depth++] = scope;
    for (size_t level = 0; level < chain->depth; level++) {
        Dwarf_Die *die = &dies[chain->depth - 1 - level];
        chain->levels[level].function = debug_functions_find(&info->functions, die);
        if (level + 1 < chain->depth)
            set_call_line(unit, die, &chain->levels[level + 1]);
    }
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

uint64_t debug_info_find_directive(const struct debug_info *info, const struct table_symbol *within,
                                   uint64_t near, struct function *body)
{
    struct unit *unit = debug_units_find(&info->units, near - info->units.bias);
    const char *file = function_file(body);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || !file || !body->line || dwarf_getsrclines(&unit->lines, &lines, &count) != 0)
        return near;
    uint64_t best = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        int number;
        if (dwarf_lineno(line, &number) != 0 || (uint64_t)number != body->line ||
            dwarf_lineaddr(line, &address) != 0)
            continue;
        const char *source = dwarf_linesrc(line, NULL, NULL);
        address += info->units.bias;
        if (address >= within->start && address < within->end && source &&
            strcmp(file_name_of(source), file_name_of(file)) == 0 &&
            (!best || distance(address, near) < distance(best, near)))
            best = address;
    }
    return best ? best : near;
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

uint64_t debug_info_find_jump(const struct debug_info *info, uint64_t entry, const char *callee)
{
    uint64_t bias = info->units.bias;
    Dwarf_Die *function = function_at(debug_units_find(&info->units, entry - bias), entry - bias);
    struct jumps jumps = {0, 0};
    if (function)
        find_jumps(function, callee, 0, &jumps);
    return jumps.count == 1 && jumps.address ? jumps.address + bias : entry;
}
