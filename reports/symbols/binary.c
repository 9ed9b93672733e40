#include "reports/symbols/binary.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "reports/symbols/debug_info.h"
#include "reports/symbols/function_names.h"
#include "reports/symbols/ranges.h"
#include "src/common/frame_table.h"

struct binary {
    Dwfl_Module *module;
    struct ranges functions; /* each value is a name in the symbol table */
    struct debug_info *debug_info;
    Elf_Data *frame_table;
    uint64_t frame_table_address;
};

static bool has_build_id(Dwfl_Module *module, const char *wanted)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bytes, &address);
    char hex[129] = "";
    for (size_t i = 0; (int)i < length && 2 * i + 2 < sizeof hex; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
    return !*wanted || strcmp(hex, wanted) == 0;
}

/* libdw's own lookup scans the whole table for each address, and falls back on the nearest symbol
 * even where that does not cover it. Of aliases, the one with the shortest name wins. */
static void read_symbol_table(struct binary *binary)
{
    for (int i = 1, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &symbol, &address, NULL, NULL, NULL);
        int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;
        if ((type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT) &&
            symbol.st_shndx != SHN_UNDEF)
            ranges_add(&binary->functions, address, address + symbol.st_size, (uintptr_t)name,
                       strlen(name));
    }
    ranges_sort(&binary->functions);
}

static void find_frame_table(struct binary *binary, Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME) {
            binary->frame_table =
                elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
            binary->frame_table_address = segment.p_vaddr;
        }
}

uint64_t binary_function_start(const struct binary *binary, uint64_t address)
{
    intptr_t start, entry;
    const Elf_Data *table = binary->frame_table;
    return table && frame_table_find(table->d_buf, table->d_size,
                                     (intptr_t)(address - binary->frame_table_address), &start,
                                     &entry)
               ? binary->frame_table_address + (uint64_t)start
               : address;
}

const char *binary_open(const char *path, const char *build_id, struct binary **binary)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return "was not found";
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    Dwarf_Addr bias;
    const char *problem = NULL;
    if (!module || dwfl_report_end(session, NULL, NULL) != 0 || !dwfl_module_getelf(module, &bias))
        problem = "is not a readable binary";
    else if (!has_build_id(module, build_id))
        problem = "has been rebuilt since the run (its build id differs)";
    if (problem) {
        dwfl_end(session);
        return problem;
    }
    *binary = xcalloc(1, sizeof **binary);
    (*binary)->module = module;
    read_symbol_table(*binary);
    find_frame_table(*binary, dwfl_module_getelf(module, &bias));
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    (*binary)->debug_info = dwarf ? debug_info_open(dwarf, bias) : NULL;
    return NULL;
}

/* As __exp is of exp. */
static bool is_internal_alias(const char *name, const char *symbol)
{
    return starts_with(name, "__") && symbol[0] != '_';
}

size_t binary_describe(struct binary *binary, enum address_kind kind, uint64_t offset,
                       const char *callee, struct code_frame frames[INLINE_DEPTH_MAX])
{
    uint64_t address = offset - (kind == ADDRESS_RETURN);
    size_t depth = 0;
    if (binary->debug_info && kind == ADDRESS_TAIL_CALL && callee)
        address = debug_info_find_jump(binary->debug_info, address, callee);
    if (binary->debug_info)
        depth = debug_info_describe(binary->debug_info, address, frames);
    depth = LARGER(depth, 1);

    /* Debug information leaves out the scope of a C++ function that has no linkage. */
    const char *symbol = (const char *)ranges_find(&binary->functions, address);
    if (symbol && (!frames[depth - 1].function || starts_with(symbol, "_Z") ||
                   is_internal_alias(frames[depth - 1].function, symbol)))
        frames[depth - 1].function = function_name(symbol);
    return depth;
}
