#include "reports/fold/fold.h"

#include <inttypes.h>

void fold_init(struct fold *fold, size_t statistic_count)
{
    *fold = (struct fold){.statistic_count = statistic_count, .rows = MAP_OF(struct fold_row)};
    fold->rows.item_size += statistic_count * sizeof(struct statistic);
}

void fold_free(struct fold *fold)
{
    map_clear(&fold->rows);
    free(fold->open_rows.rows);
}

struct fold_row *fold_shared_row(struct fold *fold, struct key key)
{
    struct fold_row *row = map_obtain(&fold->rows, &key);
    if (!row->is_open)
        ARRAY_PUSH(fold->open_rows, row);
    row->is_open = true;
    return row;
}

struct fold_row *fold_row(struct fold *fold, const struct profile *profile,
                          const struct thread_row *thread, struct key key)
{
    if (profile->query->per_rank)
        key.rank = profile->process->rank;
    if (profile->query->per_thread && thread) {
        key.thread = profile->first_thread + thread->number;
        key.thread_name = profile_is_child(profile) && !*thread->name
                              ? intern_format("%s (pid %" PRIu64 ")", profile->process->program,
                                              profile->process->pid)
                              : intern_known(thread->name);
    }
    return fold_shared_row(fold, key);
}

static void combine(struct statistic *into, const struct statistic *from, bool is_first)
{
    into->sum += from->sum;
    into->min = is_first ? from->min : SMALLER(into->min, from->min);
    if (is_first || from->max > into->max ||
        (from->max == into->max && from->max_rank < into->max_rank)) {
        into->max = from->max;
        into->max_rank = from->max_rank;
    }
}

static void count_ranks(struct fold_row *row, uint64_t ranks, uint64_t first_rank,
                        uint64_t programs)
{
    row->first_rank = row->ranks ? SMALLER(row->first_rank, first_rank) : first_rank;
    row->ranks += ranks;
    row->programs |= programs;
}

void fold_end_rank(struct fold *fold, const struct profile *profile)
{
    uint64_t rank = profile->process->rank;
    for (size_t i = 0; i < fold->open_rows.count; i++) {
        struct fold_row *row = fold->open_rows.rows[i];
        for (size_t s = 0; s < fold->statistic_count; s++) {
            uint64_t value = row->statistics[s].this_rank;
            struct statistic own = {.sum = value, .min = value, .max = value, .max_rank = rank};
            combine(&row->statistics[s], &own, !row->ranks);
            row->statistics[s].this_rank = 0;
        }
        count_ranks(row, 1, rank, profile->program_bit);
        row->is_open = false;
    }
    fold->open_rows.count = 0;
}

void fold_merge_row(struct fold *fold, const struct fold_row *row)
{
    struct fold_row *into = map_obtain(&fold->rows, &row->key);
    for (size_t s = 0; s < fold->statistic_count; s++)
        combine(&into->statistics[s], &row->statistics[s], !into->ranks);
    count_ranks(into, row->ranks, row->first_rank, row->programs);
}

void fold_merge(struct fold *fold, const struct fold *other)
{
    for (size_t i = 0; i < other->rows.items.count; i++)
        fold_merge_row(fold, other->rows.items.rows[i]);
}

static int by_key(const void *a, const void *b)
{
    const struct key *x = &(*(struct fold_row *const *)a)->key,
                     *y = &(*(struct fold_row *const *)b)->key;
    int order = x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->thread, y->thread);
    for (size_t i = 0; !order && i < COUNT_OF(x->text); i++)
        order = compare_texts(x->text[i], y->text[i]);
    for (size_t i = 0; !order && i < COUNT_OF(x->number); i++)
        order = COMPARE(x->number[i], y->number[i]);
    return order;
}

fold_rows fold_rows_of(const struct fold *fold, uint64_t kind)
{
    fold_rows rows = {0};
    for (size_t i = 0; i < fold->rows.items.count; i++) {
        struct fold_row *row = fold->rows.items.rows[i];
        if (row->key.kind == kind)
            ARRAY_PUSH(rows, row);
    }
    ARRAY_SORT(rows, by_key);
    return rows;
}
