/* One executable or library on disk: its symbol table and debug information, through libdw. */
#ifndef HPCPROF_REPORTS_BINARY_H
#define HPCPROF_REPORTS_BINARY_H

#include "reports/symbols/symbols.h"

enum { INLINE_DEPTH_MAX = 32 };

struct binary;

/* Returns NULL, or a phrase that completes "the file ...". An empty `build_id` is not checked.
 * Its debug files are also looked for in `folders`, a comma-separated list. */
const char *binary_open(const char *path, const char *build_id, const char *folders,
                        struct binary **binary);

/* Fills in function, file and line, as far as they are known. Returns the depth, at least 1.
 * `gap` becomes NULL, or a clause that says why debug information is missing. */
size_t binary_describe(struct binary *binary, enum address_kind kind, uint64_t offset,
                       const char *callee, struct code_frame frames[INLINE_DEPTH_MAX],
                       const char **gap);

/* Where the function around the address starts, which is known even without symbols. */
uint64_t binary_function_start(const struct binary *binary, uint64_t address);

#endif
