/* Address ranges with a value each, sorted for lookup. They may nest. */
#ifndef HPCPROF_REPORTS_RANGES_H
#define HPCPROF_REPORTS_RANGES_H

#include "reports/base/memory.h"

struct range {
    uint64_t start, end, value, rank;
};

struct ranges {
    ARRAY_OF(struct range) list;
};

/* Of equal ranges, the one with the lowest `rank` is found. */
void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value, uint64_t rank);
void ranges_sort(struct ranges *ranges);

/* The value of the range that holds the address, or 0. */
uint64_t ranges_find(const struct ranges *ranges, uint64_t address);

#endif
