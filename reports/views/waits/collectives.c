/* In one instance of a collective, the rank that spent least time came last, and its time is what
 * the call costs. A site's wait is its exact total less that cost, averaged over sampled instances.
 */
#include "reports/views/waits/waits.h"

/* Ranks do not leave together, so only a spread well beyond the shortest time is a wait. */
enum { SLACK_NS = 1000 };

struct verdict {
    bool is_complete, has_wait, is_own_doing;
    double cost_ns;
    uint64_t late_rank;
    double longest_wait_ns; /* of any one rank; 0 if only its time bounds that */
};

/* NULL unless the instance is a call on a window or file. */
static const struct fold_row *visits_of(const struct sheet *sheet, const struct fold_row *instance)
{
    struct key key = {KIND_VISITS, .number = {instance->key.number[0], TIME_OF_DAY}};
    const struct fold_row *by_day = fold_find(sheet->fold, key);
    if (!by_day || by_day->statistics[VISIT_HOST].min == by_day->statistics[VISIT_HOST].max)
        return by_day;
    key.number[1] = SINCE_IN_STEP;
    const struct fold_row *in_step = fold_find(sheet->fold, key);
    return in_step && in_step->ranks == by_day->ranks ? in_step : by_day;
}

/* On a window or file, a rank may stay long because it has more to move. So only the time before
 * the last rank came is a wait, and only if nobody had left by then. */
static void judge_by_arrival(const struct sheet *sheet, const struct fold_row *instance,
                             const struct fold_row *visits, struct verdict *verdict)
{
    enum { DISTINCT_NS = 2 * STAMP_RESOLUTION_NS };
    const struct statistic *time = &instance->statistics[TIME],
                           *arrival = &visits->statistics[VISIT_ARRIVAL];
    uint64_t spread = arrival->max - arrival->min;
    if (spread <= DISTINCT_NS) {
        /* Too close for the stamps: work and time must point at the same rank. */
        verdict->has_wait &= time->max - time->min <= spread + STAMP_RESOLUTION_NS &&
                             verdict->late_rank == instance->statistics[INSTANCE_LATENESS].max_rank;
        return;
    }
    double ahead_ns = (double)((total)arrival->max * visits->ranks - arrival->sum);
    verdict->has_wait =
        visits->statistics[VISIT_DEPARTURE].min + STAMP_RESOLUTION_NS >= arrival->max;
    verdict->is_own_doing = verdict->is_complete;
    verdict->late_rank = arrival->max_rank;
    verdict->longest_wait_ns = (double)spread;
    verdict->cost_ns =
        LARGER(verdict->cost_ns, ((double)time->sum - ahead_ns) / (double)instance->ranks);
    if (!verdict->has_wait && time->max > DISTINCT_NS)
        notes_add(&sheet->table->notes,
                  "Where a rank left a call on a window or file before the last one came, the "
                  "others' time counts as transfer, though some of it may be a wait.");
}

static struct verdict judge(const struct sheet *sheet, const struct fold_row *instance)
{
    const struct statistic *time = &instance->statistics[TIME],
                           *work = &instance->statistics[INSTANCE_WORK];
    uint64_t members = instance->key.number[1] >> 8;
    bool all_ranks_are_here = sheet->coverage->ranks == sheet->coverage->ranks_expected;
    if (instance->ranks < 2)
        return (struct verdict){0};
    double others = (double)instance->ranks - 1;
    double lateness = ((double)time->sum - (double)time->min) / others - (double)time->min;
    double extra_work = (double)work->max - ((double)work->sum - (double)work->max) / others;
    struct verdict verdict = {!all_ranks_are_here || instance->ranks >= members,
                              time->max > 2 * time->min + SLACK_NS, false, (double)time->min,
                              instance->statistics[INSTANCE_LATENESS].max_rank};
    /* Where early ranks leave at once, only the work beforehand shows who was late. */
    if (instance->key.number[1] & INSTANCE_UNSYNCHRONISED) {
        verdict.late_rank = work->max_rank;
        verdict.has_wait &= extra_work >= (double)(time->max - time->min) / 4;
    }
    verdict.is_own_doing =
        verdict.late_rank == work->max_rank &&
        (extra_work >= lateness / 2 || instance->key.number[1] & INSTANCE_UNSYNCHRONISED);
    const struct fold_row *visits = visits_of(sheet, instance);
    if (visits)
        judge_by_arrival(sheet, instance, visits, &verdict);
    return verdict;
}

/* What the kept instances say about one site. */
struct evidence {
    struct key key;
    double sampled_calls, sampled_cost_ns, sampled_wait_ns, extreme_wait_ns;
    ARRAY_OF(struct blame) sampled, extreme;
};

static void weigh(const struct sheet *sheet, const struct causes *causes,
                  const struct fold_row *presence, struct evidence *evidence)
{
    const struct fold_row *instance = fold_find(
        sheet->fold,
        (struct key){KIND_INSTANCE, .number = {presence->key.number[0], presence->key.number[1]}});
    struct verdict verdict = judge(sheet, instance);
    double calls = (double)presence->ranks,
           wait = verdict.has_wait ? sum_of(presence, TIME) - calls * verdict.cost_ns : 0;
    if (verdict.longest_wait_ns > 0)
        wait = SMALLER(LARGER(wait, 0), calls * verdict.longest_wait_ns);
    struct blame blame = {verdict.is_own_doing ? verdict.late_rank
                                               : causes_find(causes, NO_RANK, verdict.late_rank),
                          wait};
    if (verdict.is_complete && sum_of(presence, PRESENCE_SAMPLED) == calls) {
        evidence->sampled_calls += calls;
        evidence->sampled_cost_ns += sum_of(presence, TIME) - wait;
        evidence->sampled_wait_ns += wait;
        if (wait > 0)
            ARRAY_PUSH(evidence->sampled, blame);
    } else if (wait > 0 && verdict.is_own_doing) {
        evidence->extreme_wait_ns += wait;
        ARRAY_PUSH(evidence->extreme, blame);
    }
}

/* Extremes account for their own wait. The rest goes by the sample, as far as the sample can bear
 * it, and then to the extremes, of which there may have been more than were kept. */
static void settle(struct account *account, const struct fold_row *totals,
                   const struct evidence *evidence)
{
    double calls = sum_of(totals, CALLS) / BLOCKED_CALL, scale = calls / evidence->sampled_calls;
    double cost = evidence->sampled_cost_ns * scale, wait = LARGER(sum_of(totals, TIME) - cost, 0);
    double by_extremes = SMALLER(wait, evidence->extreme_wait_ns), rest = wait - by_extremes;
    double by_sample = by_extremes > 0 ? SMALLER(rest, 2 * evidence->sampled_wait_ns * scale)
                       : evidence->sampled_wait_ns > 0 ? rest
                                                       : 0;
    if (by_extremes > 0 && rest - by_sample > cost / 4)
        by_extremes = wait - by_sample;
    FOR_ROWS (blame, evidence->sampled)
        ARRAY_PUSH(account->blames,
                   (struct blame){blame->rank, blame->ns * by_sample / evidence->sampled_wait_ns});
    FOR_ROWS (blame, evidence->extreme)
        ARRAY_PUSH(account->blames, (struct blame){blame->rank, blame->ns * by_extremes /
                                                                    evidence->extreme_wait_ns});
    account->wait_ns += by_sample + by_extremes;
    account->is_known = true;
}

void waits_in_collectives(const struct sheet *sheet, const struct causes *causes,
                          struct map *accounts)
{
    struct map sites = MAP_OF(struct evidence);
    FOR_FOLD (presence, sheet->fold, KIND_PRESENCE) {
        struct key key = waits_site_of(presence);
        weigh(sheet, causes, presence, map_obtain(&sites, &key));
    }
    FOR_FOLD (totals, sheet->fold, KIND_COLLECTIVES) {
        struct account *account = waits_account(accounts, totals);
        const struct evidence *evidence = map_find(&sites, &account->key);
        if (evidence && evidence->sampled_calls)
            settle(account, totals, evidence);
    }
    FOR_ROWS (item, sites.items) {
        struct evidence *evidence = *item;
        free(evidence->sampled.rows);
        free(evidence->extreme.rows);
    }
    map_clear(&sites);
}
