#include "reports/symbols/debug_units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "reports/base/intern.h"
#include "reports/symbols/attributes.h"

/* In DWARF 4, GCC may start a list with an empty range at its unit's first byte. That is two zeros,
 * which is also how a list ends. */
static ptrdiff_t read_past_false_end(Dwarf_Die *die, struct piece *piece)
{
    enum { RANGE_BYTES = 16 };
    Dwarf_Half version = 0;
    dwarf_cu_info(die->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    return version < 5 && dwarf_hasattr(die, DW_AT_ranges)
               ? dwarf_ranges(die, (ptrdiff_t)number_attribute(die, DW_AT_ranges) + RANGE_BYTES,
                              &piece->base, &piece->start, &piece->end)
               : 0;
}

bool unit_next_piece(const struct unit *unit, Dwarf_Die *die, struct piece *piece)
{
    bool is_first = piece->next == 0;
    piece->next = dwarf_ranges(die, piece->next, &piece->base, &piece->start, &piece->end);
    if (is_first && piece->next == 0)
        piece->next = read_past_false_end(die, piece);
    /* A split unit's lists count from its first address, which only the skeleton knows. */
    if (piece->next > 0 && unit->split_start && !piece->base && dwarf_hasattr(die, DW_AT_ranges) &&
        piece->end <= unit->split_end - unit->split_start) {
        piece->start += unit->split_start;
        piece->end += unit->split_start;
    }
    return piece->next > 0;
}

const char *unit_file(Dwarf_Die *lines, uint64_t number)
{
    Dwarf_Files *files;
    size_t count;
    return dwarf_getsrcfiles(lines, &files, &count) == 0 ? dwarf_filesrc(files, number, NULL, NULL)
                                                         : NULL;
}

/* A distribution's libraries all name a debug file, which few systems have installed. */
static bool is_of_the_system(const char *path)
{
    return starts_with(path, "/lib") || starts_with(path, "/bin/") ||
           starts_with(path, "/usr/lib") || starts_with(path, "/usr/bin/");
}

static const char *why_no_dwarf(Elf *elf, const char *path)
{
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    return link && !is_of_the_system(path)
               ? intern_format("its debug file %s was not found, or is of another build", link)
               : NULL;
}

/* Sets `file` to the one that has the DWARF. */
static Dwarf *open_dwarf(struct debug_units *units, Dwfl_Module *module, const char *path,
                         Elf **file)
{
    Dwarf_Addr bias;
    Elf *binary = dwfl_module_getelf(module, &bias);
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    const char *separate = NULL;
    dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &separate);
    units->bias = bias;
    *file = debug_file_open(separate ? separate : path);
    if (*file && debug_file_needs_unpacking(*file)) {
        struct debug_sections sections = debug_sections_read(*file, "");
        if (sections.unreadable)
            units->gap = intern_format("its section %s is damaged, or compressed in an unknown way",
                                       sections.unreadable);
        Dwarf *shared = dwarf ? dwarf_getalt(dwarf) : NULL;
        if ((dwarf = debug_sections_open(&sections)) && shared)
            dwarf_setalt(dwarf, shared);
        free(sections.list.rows);
    }
    if (!dwarf && !units->gap)
        units->gap = why_no_dwarf(binary, path);
    const char *shared_name;
    const void *shared_id;
    if (dwarf && dwelf_dwarf_gnu_debugaltlink(dwarf, &shared_name, &shared_id) > 0 &&
        !dwarf_getalt(dwarf))
        units->gap = intern_format("its shared debug file %s was not found", shared_name);
    return dwarf;
}

static void join_split_unit(struct unit *unit, struct split_dwarf *split)
{
    Dwarf_Addr start, end;
    Dwarf_Die entries;
    if ((unit->gap = split_dwarf_find(split, &unit->lines, &entries)))
        return;
    unit->entries = entries;
    if (dwarf_hasattr(&unit->lines, DW_AT_high_pc) && dwarf_lowpc(&unit->lines, &start) == 0 &&
        dwarf_highpc(&unit->lines, &end) == 0) {
        unit->split_start = start;
        unit->split_end = end;
    }
}

void debug_units_read(struct debug_units *units, Dwfl_Module *module, struct debug_search search)
{
    struct split_dwarf split = {search};
    Dwarf *dwarf = open_dwarf(units, module, search.binary, &split.skeleton_file);
    Dwarf_Die die;
    for (Dwarf_CU *next = NULL;
         dwarf && dwarf_get_units(dwarf, next, &next, NULL, NULL, &die, NULL) == 0;) {
        if (!die.cu)
            continue;
        struct unit unit = {die, die};
        for (struct piece piece = {0}; unit_next_piece(&unit, &die, &piece);)
            ranges_add(&units->by_address, piece.start, piece.end, units->list.count + 1, 0);
        if (split.skeleton_file && split_dwarf_is_skeleton(&die))
            join_split_unit(&unit, &split);
        ARRAY_PUSH(units->list, unit);
    }
    ranges_sort(&units->by_address);
    free(split.package.list.rows);
}

struct unit *debug_units_find(const struct debug_units *units, uint64_t address)
{
    uint64_t position = ranges_find(&units->by_address, address);
    return position ? &units->list.rows[position - 1] : NULL;
}
