#include "reports/fold/fold.h"
#include "tests/unit/unit.h"

enum { RANKS = 40, KEYS = 7, PARTS = 5 };

static uint64_t amounts[RANKS][KEYS]; /* 0 where the rank lacks the key */

static void add_rank(struct fold *fold, uint64_t rank)
{
    static const struct query query;
    struct profile profile = {.process = &(struct process_row){.rank = rank},
                              .query = &query,
                              .program_bit = UINT64_C(1) << rank % 3};
    for (int half = 0; half < 2; half++)
        for (uint64_t key = 0; key < KEYS; key++)
            if (amounts[rank][key])
                fold_add(fold_row(fold, &profile, NULL, (struct key){.number = {key}}), 0,
                         amounts[rank][key]);
    fold_end_rank(fold, &profile);
}

static void assert_true_statistics(const struct fold *fold, uint64_t key)
{
    struct statistic truth = {.min = UINT64_MAX};
    uint64_t ranks = 0;
    for (uint64_t rank = 0; rank < RANKS; rank++) {
        uint64_t value = 2 * amounts[rank][key];
        ranks += value > 0;
        truth.sum += value;
        truth.min = value ? SMALLER(truth.min, value) : truth.min;
        truth.max_rank = value > truth.max ? rank : truth.max_rank;
        truth.max = LARGER(truth.max, value);
    }
    const struct fold_row *row = fold_find(fold, (struct key){.number = {key}});
    assert_int_equal(row->ranks, ranks);
    assert_memory_equal(row->statistics, &truth, sizeof truth);
}

static void any_split_and_order_gives_the_same(void **state)
{
    for (int round = 0; round < 200; round++) {
        struct fold parts[PARTS];
        for (int i = 0; i < PARTS; i++)
            fold_init(&parts[i], 1);
        for (uint64_t i = 0, first = random_below(RANKS); i < RANKS; i++) {
            uint64_t rank = (first + 7 * i) % RANKS;
            for (int key = 0; key < KEYS; key++)
                amounts[rank][key] = random_below(4) << 61; /* ties, and sums past 64 bits */
            add_rank(&parts[random_below(PARTS)], rank);
        }
        for (uint64_t last = PARTS - 1; last > 0; last--) {
            fold_merge(&parts[random_below(last)], &parts[last]);
            fold_free(&parts[last]);
        }
        for (uint64_t key = 0; key < KEYS; key++)
            assert_true_statistics(parts, key);
        fold_free(parts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_split_and_order_gives_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
