/* The state of a view: rows of statistics across ranks, by key. A rank adds to any rows, any
 * number of times, and then ends. Merging two folds gives the same as one fold of all their ranks,
 * in any order, so the work can be split. */
#ifndef HPCPROF_REPORTS_FOLD_H
#define HPCPROF_REPORTS_FOLD_H

#include "reports/fold/profile.h"

__extension__ typedef unsigned __int128 total;

/* What the texts and numbers mean is up to the view. Texts are interned or NULL. */
struct key {
    uint64_t kind;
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

void fold_end_rank(struct fold *fold, const struct profile *profile);
void fold_merge_row(struct fold *fold, const struct fold_row *row);
void fold_merge(struct fold *fold, const struct fold *other);

/* The rows of one kind, in an order that depends only on their keys. The caller frees the array. */
fold_rows fold_rows_of(const struct fold *fold, uint64_t kind);

/* The row with this key, or NULL. */
static inline const struct fold_row *fold_find(const struct fold *fold, struct key key)
{
    return map_find(&fold->rows, &key);
}

/* A key that is `key` for the same rank and thread as `row`. */
static inline struct key key_beside(const struct fold_row *row, struct key key)
{
    key.rank = row->key.rank;
    key.thread = row->key.thread;
    key.thread_name = row->key.thread_name;
    return key;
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
