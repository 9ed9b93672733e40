/* -gsplit-dwarf leaves in the binary only a skeleton of each unit, with its lines and addresses.
 * The functions are in a .dwo file for each source, or in one .dwp package beside the binary. */
#ifndef HPCPROF_REPORTS_SPLIT_DWARF_H
#define HPCPROF_REPORTS_SPLIT_DWARF_H

#include "reports/symbols/debug_sections.h"

/* Where to look for a binary's other files. */
struct debug_search {
    const char *binary;  /* its path */
    const char *folders; /* as --search-dir has them */
};

struct split_dwarf {
    struct debug_search search;
    Elf *skeleton_file;
    bool is_prepared;
    struct debug_section addresses, ranges; /* the skeletons' */
    struct debug_sections package;
};

bool split_dwarf_is_skeleton(Dwarf_Die *unit);

/* Finds the rest of the unit. Returns NULL, or a clause that says what is wrong with which file. */
const char *split_dwarf_find(struct split_dwarf *split, Dwarf_Die *skeleton, Dwarf_Die *unit);

#endif
