/* Finds the code that hands an OpenMP body to the runtime. clang leaves no other link from the body
 * to the function that it was written in, not even in the debug information. */
#ifndef HPCPROF_REPORTS_REFERENCES_H
#define HPCPROF_REPORTS_REFERENCES_H

#include "reports/symbols/symbol_table.h"

struct references {
    bool is_read;
    struct map by_body;
};

/* An instruction outside the body that calls it or takes its address; 0 if there is none. */
uint64_t references_find(struct references *references, Dwfl_Module *module,
                         const struct symbol_table *symbols, const struct table_symbol *body);

#endif
