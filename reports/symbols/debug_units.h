/* A binary's compilation units, wherever their debug information is kept and however it is packed.
 */
#ifndef HPCPROF_REPORTS_DEBUG_UNITS_H
#define HPCPROF_REPORTS_DEBUG_UNITS_H

#include <elfutils/libdwfl.h>

#include "reports/symbols/ranges.h"
#include "reports/symbols/split_dwarf.h"

struct unit {
    Dwarf_Die lines;                 /* has the addresses and the line table */
    Dwarf_Die entries;               /* has the functions; the same, unless the unit is split */
    uint64_t split_start, split_end; /* if it is split and its code is in one piece */
    const char *gap;                 /* why its functions are missing */
    struct ranges functions;         /* each value is a position in `dies`, from 1 */
    ARRAY_OF(Dwarf_Die) dies;
};

/* libdw's own lookup needs .debug_aranges, which clang does not write. */
struct debug_units {
    uint64_t bias;
    ARRAY_OF(struct unit) list;
    struct ranges by_address; /* each value is a position in the list, from 1 */
    const char *gap;          /* why all or some are missing */
};

void debug_units_read(struct debug_units *units, Dwfl_Module *module, struct debug_search search);

/* The address is DWARF's own, without the bias. NULL if no unit covers it. */
struct unit *debug_units_find(const struct debug_units *units, uint64_t address);

/* Steps through the pieces of an entry's code; starts zeroed. */
struct piece {
    Dwarf_Addr start, end, base;
    ptrdiff_t next;
};

bool unit_next_piece(const struct unit *unit, Dwarf_Die *die, struct piece *piece);

/* The file of that number in a unit's line table, or NULL. */
const char *unit_file(Dwarf_Die *lines, uint64_t number);

#endif
