#include "reports/symbols/split_dwarf.h"

#include <dwarf.h>

#include "reports/base/intern.h"
#include "reports/symbols/attributes.h"
#include "src/common/files.h"
#include "src/common/text.h"
#include "src/format/record.h"

#define ENTRIES_SECTION ".debug_info.dwo"

static const char *dwo_name(Dwarf_Die *unit)
{
    const char *name = own_text_attribute(unit, DW_AT_dwo_name);
    return name ? name : own_text_attribute(unit, DW_AT_GNU_dwo_name);
}

bool split_dwarf_is_skeleton(Dwarf_Die *unit)
{
    return dwo_name(unit) != NULL;
}

static uint64_t unit_id(Dwarf_Die *unit)
{
    uint64_t id = 0;
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    return id ? id : number_attribute(unit, DW_AT_GNU_dwo_id);
}

/* Adds the skeleton's share of the binary's tables, so that the unit stands by itself. */
static bool open_unit(const struct split_dwarf *split, struct debug_sections *parts,
                      Dwarf_Die *skeleton, Dwarf_Die *unit)
{
    ARRAY_PUSH(parts->list, debug_section_slice(split->addresses,
                                                number_attribute(skeleton, DW_AT_addr_base) +
                                                    number_attribute(skeleton, DW_AT_GNU_addr_base),
                                                UINT64_MAX));
    ARRAY_PUSH(parts->list,
               debug_section_slice(split->ranges, number_attribute(skeleton, DW_AT_GNU_ranges_base),
                                   UINT64_MAX));
    Dwarf *dwarf = debug_sections_open(parts);
    free(parts->list.rows);
    for (Dwarf_CU *next = NULL;
         dwarf && dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (unit->cu && dwarf_tag(unit) == DW_TAG_compile_unit &&
            unit_id(unit) == unit_id(skeleton))
            return true;
    dwarf_end(dwarf);
    return false;
}

static uint64_t number_at(struct debug_section index, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    struct debug_section bytes = debug_section_slice(index, offset, size);
    if (bytes.size == size)
        memcpy(&number, bytes.bytes, size);
    return number;
}

/* The columns that matter here. GNU's version 2 has the same numbers, but macros in the last. */
static const char *section_of_column(uint64_t column, uint64_t version)
{
    switch (column) {
    case DW_SECT_INFO:
        return ENTRIES_SECTION;
    case DW_SECT_ABBREV:
        return ".debug_abbrev.dwo";
    case DW_SECT_STR_OFFSETS:
        return ".debug_str_offsets.dwo";
    case DW_SECT_RNGLISTS:
        return version > 2 ? ".debug_rnglists.dwo" : NULL;
    default:
        return NULL;
    }
}

/* A package's index (DWARF 5, section 7.3.5.3) is a header, the units' ids, the row of each id, a
 * row that names the columns, a row of offsets for each unit, and then a row of sizes for each. */
static bool find_in_package(const struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
    enum { HEADER = 16, ID = 8, CELL = 4, COLUMNS_MAX = 16 };
    const struct debug_sections *package = &split->package;
    struct debug_section index = debug_sections_find(package, ".debug_cu_index");
    uint64_t version = number_at(index, 0, 2), columns = number_at(index, CELL, CELL),
             units = number_at(index, 2 * CELL, CELL), slots = number_at(index, 3 * CELL, CELL);
    uint64_t id = unit_id(skeleton), slot = 0;
    if (slots > index.size || columns > COLUMNS_MAX)
        return false;
    while (slot < slots && number_at(index, HEADER + slot * ID, ID) != id)
        slot++;
    if (slot == slots)
        return false;
    uint64_t row = number_at(index, HEADER + slots * ID + slot * CELL, CELL);
    struct debug_sections parts = {package->elf};
    ARRAY_PUSH(parts.list, debug_sections_find(package, ".debug_str.dwo"));
    for (uint64_t column = 0; column < columns; column++) {
        uint64_t top = HEADER + slots * (ID + CELL) + column * CELL;
        const char *name = section_of_column(number_at(index, top, CELL), version);
        if (name)
            ARRAY_PUSH(
                parts.list,
                debug_section_slice(debug_sections_find(package, name),
                                    number_at(index, top + row * columns * CELL, CELL),
                                    number_at(index, top + (units + row) * columns * CELL, CELL)));
    }
    return open_unit(split, &parts, skeleton, unit);
}

/* Type units may each have a section of entries, all of one name. */
static bool find_in_file(const struct split_dwarf *split, Elf *elf, Dwarf_Die *skeleton,
                         Dwarf_Die *unit)
{
    struct debug_sections all = debug_sections_read(elf, ".dwo");
    bool is_found = false;
    for (size_t i = all.list.count; !is_found && i-- > 0;) {
        if (strcmp(all.list.rows[i].name, ENTRIES_SECTION) != 0)
            continue;
        struct debug_sections parts = {elf};
        FOR_ROWS (section, all.list)
            if (section == &all.list.rows[i] || strcmp(section->name, ENTRIES_SECTION) != 0)
                ARRAY_PUSH(parts.list, *section);
        is_found = open_unit(split, &parts, skeleton, unit);
    }
    free(all.list.rows);
    return is_found;
}

typedef ARRAY_OF(const char *) path_list;

/* Beside the binary and in the search folders, with the name's own folders and without. */
static void add_other_places(path_list *paths, const struct debug_search *search, const char *name)
{
    char folder[PATH_MAX];
    path_format(folder, "%.*s.", (int)(file_name_of(search->binary) - search->binary),
                search->binary);
    const char *list = search->folders;
    do {
        ARRAY_PUSH(*paths, intern_format("%s/%s", folder, name));
        ARRAY_PUSH(*paths, intern_format("%s/%s", folder, file_name_of(name)));
    } while (text_next_item(&list, folder, sizeof folder));
}

static void prepare(struct split_dwarf *split)
{
    struct debug_sections addresses = debug_sections_read(split->skeleton_file, "debug_addr"),
                          ranges = debug_sections_read(split->skeleton_file, "debug_ranges");
    split->addresses = debug_sections_find(&addresses, ".debug_addr");
    split->addresses.name = ".debug_addr.dwo";
    split->ranges = debug_sections_find(&ranges, ".debug_ranges");
    split->ranges.name = ".debug_ranges.dwo";
    free(addresses.list.rows);
    free(ranges.list.rows);

    path_list paths = {0};
    add_other_places(&paths, &split->search,
                     intern_format("%s.dwp", file_name_of(split->search.binary)));
    FOR_ROWS (path, paths) {
        Elf *package = split->package.elf ? NULL : debug_file_open(*path);
        if (package)
            split->package = debug_sections_read(package, "");
    }
    free(paths.rows);
    split->is_prepared = true;
}

const char *split_dwarf_find(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
    if (!split->is_prepared)
        prepare(split);
    if (find_in_package(split, skeleton, unit))
        return NULL;
    const char *name = dwo_name(skeleton), *folder = own_text_attribute(skeleton, DW_AT_comp_dir);
    const char *original = *name == '/' || !folder ? name : intern_format("%s/%s", folder, name);
    const char *problem =
        intern_format("%s was not found%s", original,
                      split->package.elf ? ", and the .dwp package does not have it" : "");
    path_list paths = {0};
    ARRAY_PUSH(paths, original);
    add_other_places(&paths, &split->search, name);
    FOR_ROWS (path, paths) {
        Elf *elf = problem ? debug_file_open(*path) : NULL;
        if (elf && find_in_file(split, elf, skeleton, unit)) {
            problem = NULL;
        } else if (elf) {
            problem = intern_format("%s is damaged or of another build", *path);
            elf_end(elf);
        }
    }
    free(paths.rows);
    return problem;
}
