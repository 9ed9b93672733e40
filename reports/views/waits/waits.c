#include "reports/views/waits/waits.h"

struct key waits_site_of(const struct fold_row *row)
{
    struct key key = row->key;
    key.kind = key.number[0] = key.number[1] = 0;
    return key;
}

struct account *waits_account(struct map *accounts, const struct fold_row *row)
{
    struct key key = waits_site_of(row);
    struct account *account = map_obtain(accounts, &key);
    if (row->key.kind == KIND_EDGE)
        return account;
    account->time_ns += sum_of(row, TIME);
    if (row->statistics[TIME].max > account->longest_ns) {
        account->longest_ns = row->statistics[TIME].max;
        account->waiting_rank = row->statistics[TIME].max_rank;
    }
    return account;
}

static int by_rank(const void *a, const void *b)
{
    const struct blame *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->ns, y->ns);
}

static struct blame most_blamed(struct account *account)
{
    struct blame best = {0, 0}, current = {NO_RANK, 0};
    ARRAY_SORT(account->blames, by_rank);
    FOR_ROWS (blame, account->blames) {
        current =
            (struct blame){blame->rank, blame->ns + (blame->rank == current.rank ? current.ns : 0)};
        best = current.ns > best.ns ? current : best;
    }
    return best;
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"function"},
        {"caller"},
        {"location"},
        {"time_s", SECONDS, NOT_IN_TEXT},
        {"wait_s", SECONDS},
        {"transfer_s", SECONDS, NOT_IN_TEXT},
        {"late_rank"},
        {"late_share", RATIO},
        {"waiting_rank", PLAIN, NOT_IN_TEXT},
        {"time_max_s", SECONDS, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    struct causes causes;
    causes_init(&causes, sheet->fold);
    FOR_FOLD (edge, sheet->fold, KIND_EDGE)
        causes_add_link(&causes, edge->key.number[0], edge->key.number[1], sum_of(edge, TIME));
    struct map accounts = MAP_OF(struct account);
    waits_for_messages(sheet, &causes, &accounts);
    waits_in_collectives(sheet, &causes, &accounts);

    FOR_ROWS (item, accounts.items) {
        struct account *account = *item;
        struct blame late = most_blamed(account);
        const struct key *key = &account->key;
        SHEET_ADD(sheet, key, account->wait_ns, text_value(key->text[SITE_FUNCTION]),
                  text_value(key->text[SITE_CALLER]), text_value(key->text[SITE_LOCATION]),
                  seconds_value(account->time_ns),
                  value_if(account->is_known, seconds_value(account->wait_ns)),
                  value_if(account->is_known, seconds_value(account->time_ns - account->wait_ns)),
                  value_if(late.ns > 0, integer_value(late.rank)),
                  value_if(late.ns > 0,
                           ratio_value(SMALLER(late.ns, account->wait_ns), account->wait_ns)),
                  integer_value(account->waiting_rank), seconds_value((double)account->longest_ns));
        if (!account->is_known)
            notes_add(&sheet->table->notes,
                      "A collective's wait is n/a where no instance of it was kept by all its "
                      "ranks, or only one rank is selected.");
        free(account->blames.rows);
    }
    sheet_sort(sheet);
    notes_add(&sheet->table->notes, "Waits are estimates, from a sample of each collective's calls "
                                    "and from point-to-point calls of 5 us or more.");
    map_clear(&accounts);
    map_clear(&causes.ranks);
}

const struct view waits_view = {
    "waits",    "time spent waiting for a late rank, and which rank that was",
    0,          {.blocked = true, .instances = true},
    STATISTICS, waits_add_evidence,
    finish,
};
