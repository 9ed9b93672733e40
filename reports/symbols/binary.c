#include "reports/symbols/binary.h"

#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "reports/symbols/debug_info.h"
#include "reports/symbols/references.h"
#include "src/common/frame_table.h"
#include "src/common/text.h"

struct binary {
    Dwfl_Module *module;
    struct symbol_table symbols;
    struct debug_info debug_info;
    struct namesakes namesakes;
    struct references references;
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

/* libdw's usual places for a separate debug file, and then the user's. */
static char *debug_file_places(const char *folders)
{
    char *places = xstrdup(":.debug:/usr/lib/debug"), folder[PATH_MAX], absolute[PATH_MAX];
    while (text_next_item(&folders, folder, sizeof folder))
        if (realpath(folder, absolute))
            places = reconcat(places, places, ":", absolute, NULL);
    return places;
}

static void read_functions(struct binary *binary, struct debug_search search)
{
    struct debug_info *info = &binary->debug_info;
    namesakes_init(&binary->namesakes);
    symbol_table_read(&binary->symbols, binary->module);
    debug_units_read(&info->units, binary->module, search);
    debug_functions_read(&info->functions, &info->units, &binary->symbols, &binary->namesakes);
    symbol_table_add_functions(&binary->symbols, &binary->namesakes);
}

const char *binary_open(const char *path, const char *build_id, const char *folders,
                        struct binary **binary)
{
    static char *places;
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .debuginfo_path = &places};
    free(places);
    places = debug_file_places(folders);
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
    read_functions(*binary, (struct debug_search){path, folders});
    find_frame_table(*binary, dwfl_module_getelf(module, &bias));
    return NULL;
}

/* Returns the symbol at the address, or NULL. */
static const struct table_symbol *read_chain(struct binary *binary, uint64_t address,
                                             struct inline_chain *chain)
{
    const struct table_symbol *symbol = symbol_table_find(&binary->symbols, address);
    debug_info_describe(&binary->debug_info, address, chain);
    struct inline_level *outermost = &chain->levels[chain->depth - 1];
    if (symbol && !outermost->function)
        outermost->function = symbol->function;
    return symbol;
}

/* The function that the code at a level was written in: not an OpenMP body, however deeply those
 * nest. NULL if it is not known. */
static struct function *written_in(struct binary *binary, const struct inline_chain *chain,
                                   size_t level, const struct table_symbol *symbol, int nesting)
{
    enum { NESTING_MAX = 16 };
    struct function *body = NULL;
    for (; level < chain->depth; level++) {
        body = chain->levels[level].function;
        if (!body || !body->is_outlined)
            return body;
        if (body->parent && !body->parent->is_outlined)
            return body->parent;
    }
    uint64_t from =
        symbol && nesting < NESTING_MAX
            ? references_find(&binary->references, binary->module, &binary->symbols, symbol)
            : 0;
    const struct table_symbol *referrer = symbol_table_find(&binary->symbols, from);
    if (!body || !referrer)
        return NULL;
    struct inline_chain there;
    read_chain(binary, debug_info_find_directive(&binary->debug_info, referrer, from, body),
               &there);
    return body->parent = written_in(binary, &there, 0, referrer, nesting + 1);
}

static const char *name_at(struct binary *binary, const struct inline_chain *chain, size_t level,
                           const struct table_symbol *symbol)
{
    struct function *function = chain->levels[level].function;
    if (!function || !function->is_outlined)
        return function ? namesakes_name(&binary->namesakes, function) : NULL;
    const char *name = function->base ? function_name(function->base) : NULL;
    struct function *parent = written_in(binary, chain, level, symbol, 0);
    if (parent && (!name || name == parent->short_name))
        name = namesakes_name(&binary->namesakes, parent);
    if (!name && symbol)
        name = function_name(symbol->text);
    return name ? intern_format("%s" OPENMP_MARK, name) : NULL;
}

static bool is_outlined(const struct inline_level *level)
{
    return level->function && level->function->is_outlined;
}

size_t binary_describe(struct binary *binary, enum address_kind kind, uint64_t offset,
                       const char *callee, struct code_frame frames[INLINE_DEPTH_MAX],
                       const char **gap)
{
    uint64_t address = offset - (kind == ADDRESS_RETURN);
    if (kind == ADDRESS_TAIL_CALL && callee)
        address = debug_info_find_jump(&binary->debug_info, address, callee);
    struct inline_chain chain;
    const struct table_symbol *symbol = read_chain(binary, address, &chain);
    size_t depth = 0;
    for (size_t level = 0; level < chain.depth; level++) {
        const struct inline_level *at = &chain.levels[level];
        /* clang wraps each body in a second function. */
        if (level == 0 || !is_outlined(at) || !is_outlined(at - 1))
            frames[depth++] =
                (struct code_frame){name_at(binary, &chain, level, symbol), at->file, at->line};
    }
    if (symbol && symbol->is_variable && !frames[depth - 1].function)
        frames[depth - 1].function = symbol_table_variable_name(symbol);
    *gap = chain.gap;
    return depth;
}
