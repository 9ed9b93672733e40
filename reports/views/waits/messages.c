/* A point-to-point call has waited for as long as it took beyond what its bytes cost. They cost no
 * more than in the quickest call of that size. But every call of a size may have waited, so the
 * other end is asked too: bytes that really move slowly keep both ends in their calls. */
#include "reports/views/waits/waits.h"

static double cost_of_call(const struct fold *fold, const struct fold_row *row, double bytes)
{
    uint64_t size_class = row->key.number[0];
    const struct fold_row *fastest =
        fold_find(fold, (struct key){KIND_FASTEST, .number = {size_class}});
    double measured = fastest ? (double)fastest->statistics[TIME].min * bytes / PACE_BYTES
                              : SMALL_LATENCY_NS + bytes;
    return size_class > SMALL_CLASS_MAX ? measured : SMALL_LATENCY_NS + SMALLER(bytes, measured);
}

/* In nanoseconds. A peer that was not in a call for its bytes has left them to the hardware, which
 * needs at most about the first for each. One that was may have come in for just the last part. */
#define UNATTENDED_BYTE_NS 0.5
#define ATTENDED_BYTE_NS 0.125
#define MESSAGE_NS 500.0

/* The quickest call is faster than the usual one, so only this many times a cost is beyond it. */
enum { CLEAR_EXCESS = 2 };

static double cost_at_end(const struct fold *fold, uint64_t peer, enum end end, double bytes)
{
    const struct fold_row *row = fold_find(fold, (struct key){KIND_END, .number = {peer, end}});
    if (!row)
        return bytes * UNATTENDED_BYTE_NS;
    double measured =
        SMALLER(sum_of(row, END_COST), sum_of(row, END_SLOWEST_PACE) * bytes / PACE_BYTES);
    bool has_attended = sum_of(row, END_BYTES) >= bytes / 2;
    return LARGER(measured, bytes * (has_attended ? ATTENDED_BYTE_NS : UNATTENDED_BYTE_NS));
}

/* For a site and a size class: the cost by the quickest call, and what the peers leave of that. */
struct review {
    struct key key;
    double by_quickest_ns, upheld_ns;
};

static struct key review_key(const struct fold_row *row)
{
    struct key key = waits_site_of(row);
    key.number[0] = row->key.number[0];
    return key;
}

static void review_traffic(const struct sheet *sheet, const struct fold_row *traffic,
                           struct review *review)
{
    const struct fold *fold = sheet->fold;
    uint64_t peer = traffic->key.number[1];
    double sent = sum_of(traffic, TRAFFIC_SENT), received = sum_of(traffic, TRAFFIC_RECEIVED);
    double by_quickest = cost_of_call(fold, traffic, sent + received),
           by_peer = cost_at_end(fold, peer, RECEIVING_END, sent) +
                     cost_at_end(fold, peer, SENDING_END, received) +
                     sum_of(traffic, TRAFFIC_MESSAGES) * MESSAGE_NS;
    bool is_doubtful = by_quickest > CLEAR_EXCESS * by_peer,
         has_peer = fold_find(fold, (struct key){KIND_RANK, .number = {peer}});
    review->by_quickest_ns += by_quickest;
    review->upheld_ns += is_doubtful && has_peer ? by_peer : by_quickest;
    if (is_doubtful && !has_peer)
        notes_add(&sheet->table->notes,
                  "Large messages were slow in every call, and their peer is missing or not "
                  "selected; without it, waiting cannot be told apart, and counts as transfer.");
}

static struct map review_costs(const struct sheet *sheet)
{
    struct map reviews = MAP_OF(struct review);
    FOR_FOLD (traffic, sheet->fold, KIND_TRAFFIC) {
        struct key key = review_key(traffic);
        review_traffic(sheet, traffic, map_obtain(&reviews, &key));
    }
    return reviews;
}

void waits_for_messages(const struct sheet *sheet, const struct causes *causes,
                        struct map *accounts)
{
    struct map reviews = review_costs(sheet);
    FOR_FOLD (row, sheet->fold, KIND_MESSAGES) {
        struct account *account = waits_account(accounts, row);
        double calls = sum_of(row, CALLS) / BLOCKED_CALL;
        double cost =
            calls ? calls * cost_of_call(sheet->fold, row, sum_of(row, VOLUME) / calls) : 0;
        struct key key = review_key(row);
        const struct review *review = map_find(&reviews, &key);
        if (review && review->by_quickest_ns > 0)
            cost *= review->upheld_ns / review->by_quickest_ns;
        account->is_known = true;
        account->wait_ns += sum_of(row, TIME) > CLEAR_EXCESS * cost ? sum_of(row, TIME) - cost : 0;
    }
    map_clear(&reviews);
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
