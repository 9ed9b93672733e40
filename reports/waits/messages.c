/* A point-to-point call has waited for as long as it took beyond what its bytes cost. They cost no
 * more than in the quickest call of that size. But every call of a size may have waited, so the
 * other end is asked too: bytes that really move slowly keep both ends in their calls. */
#include "reports/waits/estimate.h"

/* The most that a byte is taken to cost where nothing shows it to be quicker. */
#define SLOW_BYTE_NS 1.0

/* Of a call that moves these bytes, in the size class of `row`. */
static double cost_of_call(const struct fold *fold, const struct fold_row *row, double bytes)
{
    uint64_t size_class = row->key.number[SIZE_CLASS];
    const struct fold_row *fastest =
        fold_find(fold, (struct key){.kind = KIND_FASTEST, .number = {size_class}});
    double slow_ns = bytes * SLOW_BYTE_NS;
    if (!fastest)
        return SMALL_LATENCY_NS + slow_ns;
    double measured_ns = (double)fastest->statistics[FASTEST_PACE].min * bytes / PACE_BYTES;
    if (size_class > SMALL_CLASS_MAX)
        return measured_ns;
    return SMALL_LATENCY_NS + SMALLER(slow_ns, measured_ns);
}

/* In nanoseconds. A peer that was not in a call for its bytes has left them to the hardware, which
 * needs at most about the first for each. One that was may have come in for just the last part. */
#define UNATTENDED_BYTE_NS 0.5
#define ATTENDED_BYTE_NS 0.125
#define MESSAGE_NS 500.0

/* A peer has attended if its own calls moved this share of the bytes. */
#define ATTENDED_SHARE 0.5

/* The quickest call is faster than the usual one, so only this many times a cost is beyond it. */
enum { CLEAR_EXCESS = 2 };

static double cost_at_end(const struct fold *fold, uint64_t peer, enum end end, double bytes)
{
    const struct fold_row *row =
        fold_find(fold, (struct key){.kind = KIND_END, .number = {peer, end}});
    if (!row)
        return bytes * UNATTENDED_BYTE_NS;
    double measured =
        SMALLER(sum_of(row, END_COST), sum_of(row, END_SLOWEST_PACE) * bytes / PACE_BYTES);
    bool has_attended = sum_of(row, END_BYTES) >= ATTENDED_SHARE * bytes;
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
    key.number[SIZE_CLASS] = row->key.number[SIZE_CLASS];
    return key;
}

static void review_traffic(const struct estimate *estimate, const struct fold_row *traffic,
                           struct review *review)
{
    const struct fold *fold = estimate->fold;
    uint64_t peer = traffic->key.number[TRAFFIC_PEER];
    double sent = sum_of(traffic, TRAFFIC_SENT), received = sum_of(traffic, TRAFFIC_RECEIVED);
    double by_quickest = cost_of_call(fold, traffic, sent + received);
    double by_peer = cost_at_end(fold, peer, RECEIVING_END, sent) +
                     cost_at_end(fold, peer, SENDING_END, received) +
                     sum_of(traffic, TRAFFIC_MESSAGES) * MESSAGE_NS;
    bool is_doubtful = by_quickest > CLEAR_EXCESS * by_peer;
    bool has_peer = fold_find(fold, (struct key){.kind = KIND_RANK, .number = {peer}});
    review->by_quickest_ns += by_quickest;
    review->upheld_ns += is_doubtful && has_peer ? by_peer : by_quickest;
    if (is_doubtful && !has_peer)
        notes_add(estimate->notes,
                  "Large messages were slow in every call, and their peer is missing or not "
                  "selected; without it, waiting cannot be told apart, and counts as transfer.");
}

static struct map review_costs(const struct estimate *estimate)
{
    struct map reviews = MAP_OF(struct review);
    FOR_FOLD (traffic, estimate->fold, KIND_TRAFFIC) {
        struct key key = review_key(traffic);
        review_traffic(estimate, traffic, map_obtain(&reviews, &key));
    }
    return reviews;
}

/* Of all the calls in a row of KIND_MESSAGES. */
static double cost_of_calls(const struct fold *fold, const struct map *reviews,
                            const struct fold_row *row)
{
    double calls = sum_of(row, CALLS) / BLOCKED_CALL;
    if (!calls)
        return 0;
    double cost_ns = calls * cost_of_call(fold, row, sum_of(row, VOLUME) / calls);
    struct key key = review_key(row);
    const struct review *review = map_find(reviews, &key);
    if (review && review->by_quickest_ns > 0)
        cost_ns *= review->upheld_ns / review->by_quickest_ns;
    return cost_ns;
}

/* The edges give only the proportions in which ranks share a site's wait. */
static void blame_peers(struct estimate *estimate)
{
    FOR_FOLD (edge, estimate->fold, KIND_EDGE) {
        struct account *account = waits_account(estimate, edge);
        uint64_t cause =
            causes_find(&estimate->causes, edge->key.number[OWN_RANK], edge->key.number[EDGE_PEER]);
        ARRAY_PUSH(account->blames, (struct blame){cause, sum_of(edge, TIME)});
    }
    FOR_ROWS (item, estimate->accounts.items) {
        struct account *account = *item;
        double blamed_ns = 0;
        FOR_ROWS (blame, account->blames)
            blamed_ns += blame->ns;
        FOR_ROWS (blame, account->blames)
            blame->ns *= account->wait_ns / LARGER(blamed_ns, 1);
    }
}

void waits_for_messages(struct estimate *estimate)
{
    struct map reviews = review_costs(estimate);
    FOR_FOLD (row, estimate->fold, KIND_MESSAGES) {
        struct account *account = waits_account(estimate, row);
        waits_add_time(account, row);
        account->is_known = true;
        double cost_ns = cost_of_calls(estimate->fold, &reviews, row);
        if (sum_of(row, TIME) > CLEAR_EXCESS * cost_ns)
            account->wait_ns += sum_of(row, TIME) - cost_ns;
    }
    map_clear(&reviews);
    blame_peers(estimate);
}
