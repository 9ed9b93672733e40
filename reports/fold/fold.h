/* The state of a view while records are read: rows of statistics across ranks, found by key.
 *
 * A rank adds amounts to any rows, any number of times. They collect in `this_rank`, and the rows
 * that it has touched are "open". When the rank ends, each open row takes those amounts as one
 * observation for its sum, minimum and maximum, and closes.
 *
 * All of that is in integers, so merging two folds gives exactly what one fold of all their ranks
 * would, in any order. That is what lets threads and MPI processes share the work. */
#ifndef HPCPROF_REPORTS_FOLD_H
#define HPCPROF_REPORTS_FOLD_H

#include "reports/fold/profile.h"

__extension__ typedef unsigned __int128 total;

/* What the texts and numbers mean is up to the view. Texts are interned or NULL. */
struct key {
    uint64_t kind; /* lets a view keep rows of several meanings in one fold; 0 if it has one */
    const char *text[4];
    uint64_t number[2];
    /* Filled in by the fold, where the query asks for a row per rank or per thread. */
    uint64_t rank, thread;
    const char *thread_name;
};

/* One quantity, summed within each rank, and then across the ranks that have the row. */
struct statistic {
    total sum;
    uint64_t min, max;
    uint64_t max_rank; /* the lowest of those that have the maximum */
    uint64_t this_rank;
};

struct fold_row {
    struct key key;
    uint64_t ranks, first_rank;
    uint64_t programs; /* the program_bit of each of its ranks */
    bool is_open;
    struct statistic statistics[];
};

typedef ARRAY_OF(struct fold_row *) fold_rows;

struct fold {
    size_t statistic_count;
    struct map rows;
    fold_rows open_rows;
};

void fold_init(struct fold *fold, size_t statistic_count);
void fold_free(struct fold *fold);

/* The row for this rank to add to. `thread` may be NULL for what belongs to no thread. */
struct fold_row *fold_row(struct fold *fold, const struct profile *profile,
                          const struct thread_row *thread, struct key key);

/* The same, but never split by rank or thread. */
struct fold_row *fold_shared_row(struct fold *fold, struct key key);

static inline void fold_add(struct fold_row *row, int statistic, uint64_t amount)
{
    row->statistics[statistic].this_rank += amount;
}

/* For a statistic whose amount is the largest that the rank offers, and not their sum. */
static inline void fold_raise(struct fold_row *row, int statistic, uint64_t amount)
{
    row->statistics[statistic].this_rank = LARGER(row->statistics[statistic].this_rank, amount);
}

/* For a statistic that counts how often something holds. */
static inline void fold_count_if(struct fold_row *row, int statistic, bool condition)
{
    fold_add(row, statistic, condition ? 1 : 0);
}

void fold_end_rank(struct fold *fold, const struct profile *profile);
void fold_merge_row(struct fold *fold, const struct fold_row *row);
void fold_merge(struct fold *fold, const struct fold *other);

/* The rows of one kind, in an order that depends only on their keys. The caller frees the array. */
fold_rows fold_rows_of(const struct fold *fold, uint64_t kind);

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
/* Walks the fold's rows of one kind, in that order. The outer loop runs once, to free the array of
 * rows. So `break` and `continue` work as usual, but `return` or a `goto` out leaks the array. */
#define FOR_FOLD(row, fold, kind)                                        \
    for (fold_rows row##_all = fold_rows_of(fold, kind); row##_all.rows; \
         free(row##_all.rows), row##_all.rows = NULL)                    \
        for (struct fold_row **row##_at = row##_all.rows, *row;          \
             row##_at < row##_all.rows + row##_all.count && (row = *row##_at); row##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The row with this key, or NULL. */
static inline const struct fold_row *fold_find(const struct fold *fold, struct key key)
{
    return map_find(&fold->rows, &key);
}

static inline double sum_of(const struct fold_row *row, int statistic)
{
    return (double)row->statistics[statistic].sum;
}

static inline double mean_of(const struct fold_row *row, int statistic)
{
    return sum_of(row, statistic) / (double)row->ranks;
}

static inline double max_of(const struct fold_row *row, int statistic)
{
    return (double)row->statistics[statistic].max;
}

#endif
