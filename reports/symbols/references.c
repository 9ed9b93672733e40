#include "reports/symbols/references.h"

#include "src/format/record.h"

struct reference {
    uint64_t key; /* where the body starts */
    uint64_t from;
};

struct code {
    const unsigned char *bytes;
    uint64_t address, size;
    struct map *bodies;
};

static void note(const struct code *code, uint64_t at, uint64_t target)
{
    struct reference *reference = target != code->address ? map_find(code->bodies, &target) : NULL;
    if (reference && !reference->from)
        reference->from = code->address + at;
}

static uint32_t word_at(const struct code *code, uint64_t at)
{
    uint32_t word;
    memcpy(&word, code->bytes + at, sizeof word);
    return word;
}

/* Instructions are not decoded: bytes that only look like one would also have to hit a body's first
 * address exactly. */
static void scan_x86(const struct code *code)
{
    for (uint64_t at = 1; at + sizeof(uint32_t) <= code->size; at++) {
        unsigned before = code->bytes[at - 1], earlier = at > 1 ? code->bytes[at - 2] : 0;
        bool is_lea = earlier == 0x8d && (before & 0xc7) == 0x05;
        bool is_call_or_jump = before == 0xe8 || before == 0xe9;
        bool is_constant = (before & 0xf8) == 0xb8 || before == 0x68 || earlier == 0xc7;
        if (is_lea || is_call_or_jump)
            note(code, at,
                 code->address + at + sizeof(uint32_t) + (uint64_t)(int32_t)word_at(code, at));
        else if (is_constant)
            note(code, at, word_at(code, at));
    }
}

/* An address is `adr`, or a page from `adrp` and then `add`. */
static void scan_aarch64(const struct code *code)
{
    enum { PAGE_BITS = 12 };
    uint64_t pages[32] = {0};
    for (uint64_t at = 0; at + sizeof(uint32_t) <= code->size; at += sizeof(uint32_t)) {
        uint32_t word = word_at(code, at);
        uint64_t here = code->address + at;
        uint64_t distance = (uint64_t)((int32_t)(word << 8) >> 13) << 2 | (word >> 29 & 3);
        if ((word & 0x9f000000) == 0x90000000)
            pages[word & 31] = ((here >> PAGE_BITS) + distance) << PAGE_BITS;
        else if ((word & 0x9f000000) == 0x10000000)
            note(code, at, here + distance);
        else if ((word & 0xffc00000) == 0x91000000)
            note(code, at, pages[word >> 5 & 31] + (word >> 10 & 0xfff));
        else if ((word & 0x7c000000) == 0x14000000) /* b, bl */
            note(code, at, here + (uint64_t)((int32_t)(word << 6) >> 4));
    }
}

static void scan_functions(struct map *bodies, Dwfl_Module *module,
                           const struct symbol_table *symbols)
{
    Dwarf_Addr bias;
    GElf_Ehdr header;
    GElf_Phdr segment;
    size_t file_size = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
    const unsigned char *file = (const unsigned char *)elf_rawfile(elf, &file_size);
    for (int i = 0; file && gelf_getehdr(elf, &header) && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
            segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset)
            continue;
        FOR_ROWS (symbol, symbols->list) {
            uint64_t offset = symbol->start - bias - segment.p_vaddr,
                     size = symbol->end - symbol->start;
            if (symbol->is_variable || offset > segment.p_filesz ||
                size > segment.p_filesz - offset)
                continue;
            struct code code = {file + segment.p_offset + offset, symbol->start, size, bodies};
            (header.e_machine == EM_AARCH64 ? scan_aarch64 : scan_x86)(&code);
        }
    }
}

uint64_t references_find(struct references *references, Dwfl_Module *module,
                         const struct symbol_table *symbols, const struct table_symbol *body)
{
    if (!references->is_read) {
        *references = (struct references){true, MAP_OF(struct reference)};
        FOR_ROWS (symbol, symbols->list)
            if (symbol->parts.is_outlined)
                map_obtain(&references->by_body, &symbol->start);
        scan_functions(&references->by_body, module, symbols);
    }
    const struct reference *reference = map_find(&references->by_body, &body->start);
    return reference ? reference->from : 0;
}
