/* A point-to-point call has waited for as long as it took beyond what its bytes cost. */
#include "reports/views/waits/waits.h"

static double cost_of_call(const struct fold *fold, const struct fold_row *row, double bytes)
{
    uint64_t size_class = row->key.number[0];
    const struct fold_row *fastest =
        fold_find(fold, (struct key){KIND_FASTEST, .number = {size_class}});
    double measured = fastest ? (double)fastest->statistics[TIME].min * bytes / (1 << 20)
                              : SMALL_LATENCY_NS + bytes;
    return size_class > SMALL_CLASS_MAX ? measured : SMALL_LATENCY_NS + SMALLER(bytes, measured);
}

void waits_for_messages(const struct sheet *sheet, const struct causes *causes,
                        struct map *accounts)
{
    FOR_FOLD (row, sheet->fold, KIND_MESSAGES) {
        struct account *account = waits_account(accounts, row);
        double calls = sum_of(row, CALLS) / BLOCKED_CALL;
        double cost =
            calls ? calls * cost_of_call(sheet->fold, row, sum_of(row, VOLUME) / calls) : 0;
        account->is_known = true;
        /* The fastest call is faster than the usual one, so only a clear excess is a wait. */
        account->wait_ns += sum_of(row, TIME) > 2 * cost ? sum_of(row, TIME) - cost : 0;
    }
    FOR_FOLD (edge, sheet->fold, KIND_EDGE) {
        struct account *account = waits_account(accounts, edge);
        ARRAY_PUSH(account->blames,
                   (struct blame){causes_find(causes, edge->key.number[0], edge->key.number[1]),
                                  sum_of(edge, TIME)});
    }
    FOR_ROWS (item, accounts->items) {
        struct account *account = *item;
        double blamed = 0;
        FOR_ROWS (blame, account->blames)
            blamed += blame->ns;
        FOR_ROWS (blame, account->blames)
            blame->ns *= account->wait_ns / LARGER(blamed, 1);
    }
}
