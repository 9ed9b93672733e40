#include "reports/symbols/debug_sections.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "reports/base/intern.h"
#include "src/format/record.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older headers lack */

Elf *debug_file_open(const char *path)
{
    struct stat status;
    int file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(file);
    return elf;
}

static const char *name_of(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    size_t names;
    const char *name = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
                               elf_getshdrstrndx(elf, &names) == 0
                           ? elf_strptr(elf, names, header.sh_name)
                           : NULL;
    return name ? name : "";
}

bool debug_file_needs_unpacking(Elf *elf)
{
    GElf_Chdr packing;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &packing) && packing.ch_type != ELFCOMPRESS_ZLIB)
            return true;
    return false;
}

static bool unpack_zstd(Elf *elf, Elf_Scn *packed, size_t size, struct debug_section *section)
{
    size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    const Elf_Data *data = elf_rawdata(packed, NULL);
    unsigned char *bytes = data && data->d_size > header_size ? malloc(size) : NULL;
    if (!bytes || ZSTD_decompress(bytes, size, (const char *)data->d_buf + header_size,
                                  data->d_size - header_size) != size) {
        free(bytes);
        return false;
    }
    section->bytes = bytes;
    section->size = size;
    return true;
}

static bool unpack(Elf *elf, Elf_Scn *packed, struct debug_section *section)
{
    GElf_Chdr packing;
    bool is_packed = gelf_getchdr(packed, &packing) != NULL;
    if (is_packed && packing.ch_type == COMPRESSED_BY_ZSTD)
        return unpack_zstd(elf, packed, packing.ch_size, section);
    if (is_packed && elf_compress(packed, 0, 0) < 0)
        return false;
    if (starts_with(section->name, ".zdebug")) {
        section->name = intern_format(".%s", section->name + strlen(".z"));
        elf_compress_gnu(packed, 0, 0);
    }
    const Elf_Data *data = elf_getdata(packed, NULL);
    section->bytes = data ? data->d_buf : NULL;
    section->size = section->bytes ? data->d_size : 0;
    return true;
}

struct debug_sections debug_sections_read(Elf *elf, const char *suffix)
{
    struct debug_sections sections = {elf};
    for (Elf_Scn *packed = NULL; (packed = elf_nextscn(elf, packed));) {
        struct debug_section section = {name_of(elf, packed)};
        if (!strstr(section.name, "debug") || !ends_with(section.name, suffix))
            continue;
        if (unpack(elf, packed, &section))
            ARRAY_PUSH(sections.list, section);
        else
            sections.unreadable = section.name;
    }
    return sections;
}

struct debug_section debug_sections_find(const struct debug_sections *sections, const char *name)
{
    FOR_ROWS (section, sections->list)
        if (strcmp(section->name, name) == 0)
            return *section;
    return (struct debug_section){name};
}

struct debug_section debug_section_slice(struct debug_section section, uint64_t offset,
                                         uint64_t size)
{
    return offset < section.size ? (struct debug_section){section.name, section.bytes + offset,
                                                          SMALLER(size, section.size - offset)}
                                 : (struct debug_section){section.name};
}

static bool add_section(Elf *elf, size_t name_at, unsigned type, void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = section ? elf_newdata(section) : NULL;
    if (!data)
        return false;
    data->d_buf = bytes;
    data->d_size = size;
    return gelf_update_shdr(
        section, &(GElf_Shdr){.sh_name = (GElf_Word)name_at, .sh_type = type, .sh_size = size});
}

/* The file exists only as libelf's tables, which point at the bytes where they are. */
Dwarf *debug_sections_open(const struct debug_sections *sections)
{
    GElf_Ehdr header;
    Elf *elf = gelf_getehdr(sections->elf, &header) ? elf_clone(sections->elf, ELF_C_EMPTY) : NULL;
    if (!elf || !gelf_newehdr(elf, gelf_getclass(sections->elf)))
        return NULL;
    size_t names_size = 1, name_at = 1;
    FOR_ROWS (section, sections->list)
        names_size += strlen(section->name) + 1;
    char *names = xcalloc(names_size, 1);
    bool is_whole = add_section(elf, 0, SHT_STRTAB, names, names_size);
    FOR_ROWS (section, sections->list) {
        is_whole &= add_section(elf, name_at, SHT_PROGBITS, section->bytes, section->size);
        name_at = (size_t)(stpcpy(names + name_at, section->name) - names) + 1;
    }
    header.e_shstrndx = 1;
    return is_whole && gelf_update_ehdr(elf, &header) ? dwarf_begin_elf(elf, DWARF_C_READ, NULL)
                                                      : NULL;
}
