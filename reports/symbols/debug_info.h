/* Source lines and inlined functions from DWARF. */
#ifndef HPCPROF_REPORTS_DEBUG_INFO_H
#define HPCPROF_REPORTS_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "reports/symbols/binary.h"

struct debug_info;

struct debug_info *debug_info_open(Dwarf *dwarf, uint64_t bias);

/* Returns the depth: 0 if no unit covers the address. */
size_t debug_info_describe(struct debug_info *info, uint64_t address,
                           struct code_frame frames[INLINE_DEPTH_MAX]);

/* The address of the jump to `callee` in the function at `entry`; `entry` if that is not known. */
uint64_t debug_info_find_jump(struct debug_info *info, uint64_t entry, const char *callee);

#endif
