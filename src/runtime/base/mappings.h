/* The address space as the kernel sees it. Safe in a signal handler. */
#ifndef HPCPROF_RUNTIME_MAPPINGS_H
#define HPCPROF_RUNTIME_MAPPINGS_H

#include <limits.h>

#include "src/common/base.h"

/* Whether the 8 bytes there can be read. Changes errno. */
bool mapping_is_readable(uintptr_t address);

enum { PAGE_BYTES = 4096 }; /* the smallest there is */

/* Spares system calls within one walk of a stack; starts zeroed. */
struct checked_pages {
    uintptr_t numbers[8];
    size_t count; /* ever added; the newest replace the oldest */
};

/* Copies a few whole words from any address, if they can be read. Changes errno. */
bool mapping_copy(struct checked_pages *checked, void *copy, uintptr_t address, size_t size);

struct mapping {
    uintptr_t start, end;
    uintptr_t file_start; /* where the beginning of its file is mapped; 0 if it has no file */
    char path[PATH_MAX];
};

/* Reads /proc/self/maps, which is slow. Callers serialise it. */
bool mapping_find(uintptr_t address, struct mapping *mapping);

#endif
