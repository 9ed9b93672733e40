#include "reports/waits/estimate.h"

struct key waits_site_of(const struct fold_row *row)
{
    struct key key = row->key;
    key.kind = 0;
    memset(key.number, 0, sizeof key.number);
    return key;
}

struct account *waits_account(struct estimate *estimate, const struct fold_row *row)
{
    struct key key = waits_site_of(row);
    return map_obtain(&estimate->accounts, &key);
}

void waits_add_time(struct account *account, const struct fold_row *row)
{
    account->time_ns += sum_of(row, TIME);
    if (row->statistics[TIME].max > account->longest_ns) {
        account->longest_ns = row->statistics[TIME].max;
        account->waiting_rank = row->statistics[TIME].max_rank;
    }
}

static int by_rank(const void *a, const void *b)
{
    const struct blame *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->ns, y->ns);
}

static struct blame most_blamed(struct account *account)
{
    struct blame most = {0}, sum = {.rank = NO_RANK};
    ARRAY_SORT(account->blames, by_rank);
    FOR_ROWS (blame, account->blames) {
        if (blame->rank != sum.rank)
            sum = (struct blame){.rank = blame->rank};
        sum.ns += blame->ns;
        if (sum.ns > most.ns)
            most = sum;
    }
    return most;
}

site_waits waits_estimate(const struct fold *fold, bool has_all_ranks, struct notes *notes)
{
    struct estimate estimate = {.fold = fold,
                                .has_all_ranks = has_all_ranks,
                                .notes = notes,
                                .causes = causes_of(fold),
                                .accounts = MAP_OF(struct account)};
    waits_for_messages(&estimate);
    waits_in_collectives(&estimate);

    site_waits sites = {0};
    FOR_ROWS (item, estimate.accounts.items) {
        struct account *account = *item;
        ARRAY_PUSH(sites, (struct site_wait){.key = account->key,
                                             .time_ns = account->time_ns,
                                             .wait_ns = account->wait_ns,
                                             .is_known = account->is_known,
                                             .most_blamed = most_blamed(account),
                                             .longest_ns = account->longest_ns,
                                             .waiting_rank = account->waiting_rank});
        free(account->blames.rows);
    }
    map_clear(&estimate.accounts);
    causes_free(&estimate.causes);
    return sites;
}
