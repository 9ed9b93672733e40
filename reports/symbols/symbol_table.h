/* A binary's ELF symbols, which name its code where there is no debug information. */
#ifndef HPCPROF_REPORTS_SYMBOL_TABLE_H
#define HPCPROF_REPORTS_SYMBOL_TABLE_H

#include <elfutils/libdwfl.h>

#include "reports/symbols/function_names.h"
#include "reports/symbols/namesakes.h"
#include "reports/symbols/ranges.h"

struct table_symbol {
    uint64_t start, end;
    const char *text;
    struct symbol_parts parts; /* only of a function */
    bool is_variable, is_global;
    const char *file; /* of a local symbol, without its folder */
    uint64_t file_number;
    struct function *function;
};

struct symbol_table {
    ARRAY_OF(struct table_symbol) list;
    struct ranges by_address; /* each value is a position in the list, from 1 */
};

void symbol_table_read(struct symbol_table *table, Dwfl_Module *module);

/* The symbol that covers the address, or NULL. Of aliases, the one with the shortest name wins. */
struct table_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/* Gives a function to each symbol that the debug information has left without one. */
void symbol_table_add_functions(struct symbol_table *table, struct namesakes *namesakes);

const char *symbol_table_variable_name(const struct table_symbol *variable);

#endif
