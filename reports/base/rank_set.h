/* Sets of ranks, written as users write them: 0-3,8. */
#ifndef HPCPROF_REPORTS_RANK_SET_H
#define HPCPROF_REPORTS_RANK_SET_H

#include "reports/base/memory.h"

struct rank_range {
    uint64_t first, last;
};

struct rank_set {
    ARRAY_OF(struct rank_range) ranges;
};

/* A set that only points at the range, and so is neither added to nor freed. */
static inline struct rank_set rank_set_borrowing(struct rank_range *range)
{
    return (struct rank_set){.ranges = {.rows = range, .count = 1, .capacity = 1}};
}

/* Returns the item that is not a rank or a range, or NULL. */
const char *rank_set_parse(struct rank_set *set, const char *text);

bool rank_set_has(const struct rank_set *set, uint64_t rank);

/* Ranges must be added in rising order. */
void rank_set_add(struct rank_set *set, uint64_t first, uint64_t last);

uint64_t rank_set_size(const struct rank_set *set);

/* "0-3,8", cut short if it is long; interned. */
const char *rank_set_format(const struct rank_set *set);

/* "Rank 8" or "Ranks 0-3,8". */
const char *rank_set_subject(const struct rank_set *set);

#endif
