/* In one instance of a collective, the rank that spent least time came last, and its time is what
 * the call costs. Ranks keep two sorts of instance: a sample, which is the same on all members, and
 * each rank's own extremes, which catch a rare stall that the sample would miss.
 *
 * First each instance is judged, and then each site's instances are added up. A site's wait is its
 * exact total time, less the sample's cost scaled up to all its calls. */
#include "reports/waits/estimate.h"

/* Ranks do not leave together, so only a time well beyond the shortest is a wait. */
enum { CLEAR_MULTIPLE = 2, SLACK_NS = 1000 };

/* Arrivals that are no further apart than this cannot be put in order by their stamps. */
enum { DISTINCT_NS = 2 * STAMP_RESOLUTION_NS };

/* How much of the others' wait the late rank's extra work must match: to be called its cause, and
 * to show that there was a wait at all where ranks need not wait for each other. */
#define WORK_THAT_EXPLAINS 0.5
#define WORK_THAT_SHOWS_A_WAIT 0.25

/* Beside extremes, the sample is trusted with at most this multiple of the wait that it predicts.
 */
#define SAMPLE_STRETCH 2.0

/* A wait that is left over is noise in the estimate of the cost, up to this share of that cost. */
#define COST_UNCERTAINTY 0.25

/* On one instance. */
struct verdict {
    bool is_complete; /* no member that could have been seen is lacking */
    bool has_wait;
    bool is_own_doing; /* the late rank was working, and not held up by another */
    double cost_ns;    /* for each member */
    uint64_t late_rank;
    double longest_wait_ns; /* of any one rank; 0 if only its time bounds that */
};

static const struct fold_row *find_visits(const struct fold *fold, const struct fold_row *instance,
                                          enum timebase timebase)
{
    struct key key = {.kind = KIND_VISITS};
    key.number[INSTANCE_NUMBER] = instance->key.number[INSTANCE_NUMBER];
    key.number[VISITS_TIMEBASE] = timebase;
    return fold_find(fold, key);
}

/* On the better of the two clocks. NULL unless the instance is a call on a window or file. */
static const struct fold_row *visits_of(const struct fold *fold, const struct fold_row *instance)
{
    const struct fold_row *by_day = find_visits(fold, instance, TIME_OF_DAY);
    if (!by_day)
        return NULL;
    bool is_on_one_host = by_day->statistics[VISIT_HOST].min == by_day->statistics[VISIT_HOST].max;
    if (is_on_one_host)
        return by_day;
    const struct fold_row *in_step = find_visits(fold, instance, SINCE_IN_STEP);
    return in_step && in_step->ranks == by_day->ranks ? in_step : by_day;
}

/* On a window or file, a rank may stay long because it has more to move. So only the time before
 * the last rank came is a wait, and only if nobody had left by then. */
static void judge_by_arrival(const struct estimate *estimate, const struct fold_row *instance,
                             const struct fold_row *visits, struct verdict *verdict)
{
    const struct statistic *time = &instance->statistics[TIME];
    const struct statistic *arrival = &visits->statistics[VISIT_ARRIVAL];
    uint64_t spread_ns = arrival->max - arrival->min;
    if (spread_ns <= DISTINCT_NS) {
        /* Too close for the stamps: work and time must point at the same rank. */
        bool times_fit = time->max - time->min <= spread_ns + STAMP_RESOLUTION_NS;
        bool ranks_agree = verdict->late_rank == instance->statistics[INSTANCE_LATENESS].max_rank;
        verdict->has_wait = verdict->has_wait && times_fit && ranks_agree;
        return;
    }
    uint64_t first_departure = visits->statistics[VISIT_DEPARTURE].min;
    verdict->has_wait = first_departure + STAMP_RESOLUTION_NS >= arrival->max;
    verdict->is_own_doing = verdict->is_complete;
    verdict->late_rank = arrival->max_rank;
    verdict->longest_wait_ns = (double)spread_ns;

    /* Both are summed over the ranks. */
    double before_last_came_ns = (double)((total)arrival->max * visits->ranks - arrival->sum);
    double after_last_came_ns = (double)time->sum - before_last_came_ns;
    verdict->cost_ns = LARGER(verdict->cost_ns, after_last_came_ns / (double)instance->ranks);
    if (!verdict->has_wait && time->max > DISTINCT_NS)
        notes_add(estimate->notes,
                  "Where a rank left a call on a window or file before the last one came, the "
                  "others' time counts as transfer, though some of it may be a wait.");
}

/* The mean over all ranks but the one that has the value `own`. */
static double mean_of_others(const struct fold_row *instance, int statistic, uint64_t own)
{
    return (sum_of(instance, statistic) - (double)own) / ((double)instance->ranks - 1);
}

/* By how much longer the busiest rank worked than the others did, since their last collective. */
static double extra_work_ns(const struct fold_row *instance)
{
    uint64_t most = instance->statistics[INSTANCE_WORK].max;
    return (double)most - mean_of_others(instance, INSTANCE_WORK, most);
}

/* Where nobody can leave before all have come, the rank that spent least time came last. */
static void judge_by_time(const struct fold_row *instance, struct verdict *verdict)
{
    uint64_t shortest_ns = instance->statistics[TIME].min;
    double others_wait_ns = mean_of_others(instance, TIME, shortest_ns) - (double)shortest_ns;
    verdict->late_rank = instance->statistics[INSTANCE_LATENESS].max_rank;
    verdict->is_own_doing = verdict->late_rank == instance->statistics[INSTANCE_WORK].max_rank &&
                            extra_work_ns(instance) >= WORK_THAT_EXPLAINS * others_wait_ns;
}

/* Where early ranks may leave at once, only the work beforehand shows who was late. */
static void judge_by_work(const struct fold_row *instance, struct verdict *verdict)
{
    const struct statistic *time = &instance->statistics[TIME];
    verdict->late_rank = instance->statistics[INSTANCE_WORK].max_rank;
    verdict->is_own_doing = true;
    if (extra_work_ns(instance) < WORK_THAT_SHOWS_A_WAIT * (double)(time->max - time->min))
        verdict->has_wait = false;
}

static struct verdict judge(const struct estimate *estimate, const struct fold_row *instance)
{
    if (instance->ranks < 2)
        return (struct verdict){0};
    const struct statistic *time = &instance->statistics[TIME];
    uint64_t traits = instance->key.number[INSTANCE_TRAITS], members = traits >> TRAIT_FLAG_BITS;
    struct verdict verdict = {
        .is_complete = !estimate->has_all_ranks || instance->ranks >= members,
        .has_wait = time->max > CLEAR_MULTIPLE * time->min + SLACK_NS,
        .cost_ns = (double)time->min,
    };
    if (traits & INSTANCE_UNSYNCHRONISED)
        judge_by_work(instance, &verdict);
    else
        judge_by_time(instance, &verdict);
    const struct fold_row *visits = visits_of(estimate->fold, instance);
    if (visits)
        judge_by_arrival(estimate, instance, visits, &verdict);
    return verdict;
}

/* Some instances of one site: their wait in all, and who caused it in each. */
struct kept_waits {
    double ns;
    blames blames;
};

/* What the kept instances say about one site. */
struct site_instances {
    struct key key;
    double sampled_calls, sampled_cost_ns;
    struct kept_waits sampled, extreme;
};

static void keep_wait(struct kept_waits *kept, struct blame blame)
{
    kept->ns += blame.ns;
    if (blame.ns > 0)
        ARRAY_PUSH(kept->blames, blame);
}

/* Summed over the ranks that took part in the instance from this site. */
static double wait_of(const struct fold_row *presence, struct verdict verdict)
{
    double calls = (double)presence->ranks;
    double wait_ns = verdict.has_wait ? sum_of(presence, TIME) - calls * verdict.cost_ns : 0;
    if (verdict.longest_wait_ns > 0)
        return SMALLER(LARGER(wait_ns, 0), calls * verdict.longest_wait_ns);
    return wait_ns;
}

static void add_instance(const struct estimate *estimate, const struct fold_row *presence,
                         struct site_instances *site)
{
    struct key instance = {.kind = KIND_INSTANCE};
    memcpy(instance.number, presence->key.number, sizeof instance.number);
    struct verdict verdict = judge(estimate, fold_find(estimate->fold, instance));
    struct blame blame = {.rank = verdict.late_rank, .ns = wait_of(presence, verdict)};
    if (!verdict.is_own_doing)
        blame.rank = causes_find(&estimate->causes, NO_RANK, verdict.late_rank);

    double calls = (double)presence->ranks;
    if (verdict.is_complete && sum_of(presence, PRESENCE_SAMPLED) == calls) {
        site->sampled_calls += calls;
        site->sampled_cost_ns += sum_of(presence, TIME) - blame.ns;
        keep_wait(&site->sampled, blame);
    } else if (blame.ns > 0 && verdict.is_own_doing) {
        keep_wait(&site->extreme, blame);
    }
}

/* Blames `ns` on the ranks that these instances blame, in the same proportions. */
static void share_blame(struct account *account, const struct kept_waits *kept, double ns)
{
    FOR_ROWS (blame, kept->blames)
        ARRAY_PUSH(account->blames, (struct blame){blame->rank, blame->ns * ns / kept->ns});
}

/* Extremes account for their own wait. The rest goes by the sample, as far as the sample can bear
 * it, and then to the extremes, of which there may have been more than were kept. A wait that
 * neither of them has seen is not reported. */
static void settle(struct account *account, const struct fold_row *totals,
                   const struct site_instances *site)
{
    double calls = sum_of(totals, CALLS) / BLOCKED_CALL;
    double scale = calls / site->sampled_calls;
    double cost_ns = site->sampled_cost_ns * scale;
    double wait_ns = LARGER(sum_of(totals, TIME) - cost_ns, 0);

    double by_extremes = SMALLER(wait_ns, site->extreme.ns), by_sample = 0;
    if (by_extremes > 0) {
        double rest = wait_ns - by_extremes;
        by_sample = SMALLER(rest, SAMPLE_STRETCH * site->sampled.ns * scale);
        if (rest - by_sample > COST_UNCERTAINTY * cost_ns)
            by_extremes = wait_ns - by_sample;
    } else if (site->sampled.ns > 0) {
        by_sample = wait_ns;
    }
    share_blame(account, &site->sampled, by_sample);
    share_blame(account, &site->extreme, by_extremes);
    account->wait_ns += by_sample + by_extremes;
    account->is_known = true;
}

void waits_in_collectives(struct estimate *estimate)
{
    struct map sites = MAP_OF(struct site_instances);
    FOR_FOLD (presence, estimate->fold, KIND_PRESENCE) {
        struct key key = waits_site_of(presence);
        add_instance(estimate, presence, map_obtain(&sites, &key));
    }
    FOR_FOLD (totals, estimate->fold, KIND_COLLECTIVES) {
        struct account *account = waits_account(estimate, totals);
        waits_add_time(account, totals);
        const struct site_instances *site = map_find(&sites, &account->key);
        if (site && site->sampled_calls)
            settle(account, totals, site);
    }
    FOR_ROWS (item, sites.items) {
        struct site_instances *site = *item;
        free(site->sampled.blames.rows);
        free(site->extreme.blames.rows);
    }
    map_clear(&sites);
}
