/* DWARF sections as plain bytes, for what libdw cannot open by itself in all the versions that we
 * support: zstd compression, and packages of split units. Nothing here is ever freed. */
#ifndef HPCPROF_REPORTS_DEBUG_SECTIONS_H
#define HPCPROF_REPORTS_DEBUG_SECTIONS_H

#include <elfutils/libdw.h>

#include "reports/base/memory.h"

struct debug_section {
    const char *name;
    unsigned char *bytes;
    size_t size;
};

struct debug_sections {
    Elf *elf;
    ARRAY_OF(struct debug_section) list;
    const char *unreadable; /* the name of one that could not be unpacked */
};

/* NULL unless it is a regular ELF file. Keeps no descriptor. */
Elf *debug_file_open(const char *path);

/* Whether any section is compressed other than by zlib. */
bool debug_file_needs_unpacking(Elf *elf);

/* Unpacks all the sections whose names end so. */
struct debug_sections debug_sections_read(Elf *elf, const char *suffix);

/* Empty if there is none. */
struct debug_section debug_sections_find(const struct debug_sections *sections, const char *name);

/* `size` bytes from the offset, or as many as there are. */
struct debug_section debug_section_slice(struct debug_section section, uint64_t offset,
                                         uint64_t size);

/* libdw's view of a file that would have just these sections, or NULL. */
Dwarf *debug_sections_open(const struct debug_sections *sections);

#endif
