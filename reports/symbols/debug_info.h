/* Source lines and inlined functions from DWARF. */
#ifndef HPCPROF_REPORTS_DEBUG_INFO_H
#define HPCPROF_REPORTS_DEBUG_INFO_H

#include "reports/symbols/binary.h"
#include "reports/symbols/debug_functions.h"

struct debug_info {
    struct debug_units units;
    struct debug_functions functions;
};

/* The functions at an address, the innermost first. What is not known is NULL. */
struct inline_chain {
    size_t depth; /* at least 1 */
    struct inline_level {
        struct function *function;
        const char *file;
        uint64_t line;
    } levels[INLINE_DEPTH_MAX];
    const char *gap; /* why some of it is missing */
};

void debug_info_describe(const struct debug_info *info, uint64_t address,
                         struct inline_chain *chain);

/* The address of the jump to `callee` in the function at `entry`; `entry` if that is not known. */
uint64_t debug_info_find_jump(const struct debug_info *info, uint64_t entry, const char *callee);

/* The address nearest to `near`, within the symbol, whose line is the one that `body` starts on;
 * `near` if there is none. */
uint64_t debug_info_find_directive(const struct debug_info *info, const struct table_symbol *within,
                                   uint64_t near, struct function *body);

#endif
