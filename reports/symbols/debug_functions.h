/* Every function that DWARF describes as having code, whether of its own or inlined. */
#ifndef HPCPROF_REPORTS_DEBUG_FUNCTIONS_H
#define HPCPROF_REPORTS_DEBUG_FUNCTIONS_H

#include "reports/symbols/debug_units.h"
#include "reports/symbols/symbol_table.h"

struct debug_functions {
    struct map by_root;
};

/* Also fills in each unit's `functions`, and gives the symbols of those functions theirs. */
void debug_functions_read(struct debug_functions *functions, struct debug_units *units,
                          struct symbol_table *symbols, struct namesakes *namesakes);

/* The function that an entry is a copy of, or NULL if it has no name. */
struct function *debug_functions_find(const struct debug_functions *functions, Dwarf_Die *die);

#endif
