#include "reports/waits/evidence.h"

#include "reports/base/amounts.h"

/* Over two years. */
#define LONGER_THAN_ANY_RUN_NS (UINT64_C(1) << 56)

/* What the clock SINCE_IN_STEP reads at the moment when the ranks are in step. It is far from 0, so
 * that earlier moments are positive too. Only differences on that clock mean anything. */
#define IN_STEP_READING_NS LONGER_THAN_ANY_RUN_NS

/* Where a row's calls say nothing of how quickly bytes move. Every real pace is larger. */
enum { NO_PACE = 0 };

/* Keeps a figure from a damaged record within 64 bits. */
#define FIGURE_MAX 1e18

/* No quicker than this did a message's bytes really move within the call. */
#define FASTEST_BYTES_PER_NS 50.0

/* Roughly how long a rank waited for one peer at one site. */
struct edge {
    uint64_t site, peer, ns;
    const struct blocked_row *blocked;
};

static struct key key_of(struct profile *profile, uint64_t site, uint64_t kind, uint64_t first,
                         uint64_t second)
{
    const struct site_row *row = &profile->record->sites.rows[site];
    struct key key = site_key(intern(row->function), profile_site_symbol(profile, row));
    key.kind = kind;
    key.number[0] = first;
    key.number[1] = second;
    return key;
}

static bool is_selected(const struct profile *profile, uint64_t site)
{
    return profile->regions.rows[profile->record->sites.rows[site].region].selected;
}

static int longest_first(const void *a, const void *b)
{
    const struct edge *x = a, *y = b;
    if (x->ns != y->ns)
        return COMPARE(y->ns, x->ns);
    return x->site != y->site ? COMPARE(x->site, y->site) : COMPARE(x->peer, y->peer);
}

static uint64_t bytes_at(const struct blocked_row *blocked, enum end end)
{
    return end == SENDING_END ? blocked->bytes_sent
                              : difference(blocked->bytes, blocked->bytes_sent);
}

/* A row counts its calls in parts, of which BLOCKED_CALL make a whole one. */
static double mean_per_call(const struct blocked_row *blocked, uint64_t amount)
{
    return blocked->calls ? (double)amount * BLOCKED_CALL / (double)blocked->calls : 0;
}

/* A fold holds integers, and a byte takes less than a nanosecond, so a pace is the time for
 * PACE_BYTES. It is taken to the next integer above, which is never NO_PACE. */
static uint64_t as_pace(double ns_per_byte)
{
    return (uint64_t)SMALLER(ns_per_byte * PACE_BYTES, FIGURE_MAX) + 1;
}

/* The pace of the row's quickest call, if `bytes` are what all its calls moved. NO_PACE if there
 * were none, or if that call was too short to have moved its share. */
static uint64_t pace_of(const struct blocked_row *blocked, uint64_t bytes)
{
    double bytes_per_call = mean_per_call(blocked, bytes);
    double quickest_ns = (double)blocked->shortest_ns;
    bool is_too_short = quickest_ns * FASTEST_BYTES_PER_NS < bytes_per_call;
    if (bytes_per_call < 1 || is_too_short)
        return NO_PACE;
    return as_pace(quickest_ns / bytes_per_call);
}

static void add_traffic(struct fold *fold, struct profile *profile,
                        const struct blocked_row *blocked)
{
    if (blocked->size_class <= SMALL_CLASS_MAX || !blocked->messages)
        return;
    struct fold_row *row =
        fold_row(fold, profile, NULL,
                 key_of(profile, blocked->site, KIND_TRAFFIC, blocked->size_class, blocked->peer));
    fold_add(row, TRAFFIC_SENT, bytes_at(blocked, SENDING_END));
    fold_add(row, TRAFFIC_RECEIVED, bytes_at(blocked, RECEIVING_END));
    fold_add(row, TRAFFIC_MESSAGES, blocked->messages / BLOCKED_CALL);
}

/* How long this rank needs for its end of its messages, going by its quickest calls. */
static void add_end(struct fold *fold, const struct profile *profile, enum end end)
{
    double cost_ns = 0;
    uint64_t slowest = 0, bytes = 0;
    FOR_ROWS (blocked, profile->record->blocked) {
        uint64_t pace = blocked->messages ? pace_of(blocked, bytes_at(blocked, end)) : NO_PACE;
        if (pace == NO_PACE)
            continue;
        cost_ns += (double)blocked->shortest_ns * (double)blocked->calls / BLOCKED_CALL;
        slowest = LARGER(slowest, pace);
        bytes += bytes_at(blocked, end);
    }
    if (!bytes)
        return;
    struct fold_row *row = fold_shared_row(
        fold, (struct key){.kind = KIND_END, .number = {profile->process->rank, end}});
    fold_add(row, END_COST, (uint64_t)SMALLER(cost_ns, FIGURE_MAX));
    fold_add(row, END_SLOWEST_PACE, slowest);
    fold_add(row, END_BYTES, bytes);
}

/* The wider the job, the fewer of each rank's edges are kept, so that memory stays bounded. */
static void add_edges(struct fold *fold, struct profile *profile, struct edge *edges, size_t count)
{
    enum { EDGES_IN_ALL = 1 << 16, EDGES_AT_LEAST = 2 };
    size_t kept = LARGER(EDGES_IN_ALL / LARGER(profile->query->extent.ranks, 1), EDGES_AT_LEAST);
    if (count > kept)
        qsort(edges, count, sizeof *edges, longest_first);
    for (size_t i = 0; i < SMALLER(count, kept); i++) {
        add_traffic(fold, profile, edges[i].blocked);
        fold_add(fold_row(fold, profile, NULL,
                          key_of(profile, edges[i].site, KIND_EDGE, profile->process->rank,
                                 edges[i].peer)),
                 TIME, edges[i].ns);
    }
}

/* The true cost is not known until all ranks are in, so a usual one is taken off. No edge is 0, so
 * that a site's wait always has a peer to blame. */
static struct edge edge_of(const struct blocked_row *blocked)
{
    enum { USUAL_BYTES_PER_NS = 10 };
    uint64_t usual_cost_ns =
        blocked->calls / BLOCKED_CALL * SMALL_LATENCY_NS + blocked->bytes / USUAL_BYTES_PER_NS;
    return (struct edge){.site = blocked->site,
                         .peer = blocked->peer,
                         .ns = difference(blocked->time_ns, usual_cost_ns) + 1,
                         .blocked = blocked};
}

/* From all of the rank's messages, selected or not. */
static void add_fastest_paces(struct fold *fold, const struct record *record)
{
    uint64_t fastest[SIZE_CLASSES] = {NO_PACE};
    FOR_ROWS (blocked, record->blocked) {
        uint64_t pace =
            blocked->kind == BLOCKED_IN_COLLECTIVE ? NO_PACE : pace_of(blocked, blocked->bytes);
        uint64_t *best = &fastest[blocked->size_class];
        if (pace != NO_PACE && (*best == NO_PACE || pace < *best))
            *best = pace;
    }
    for (uint64_t size_class = 0; size_class < SIZE_CLASSES; size_class++)
        if (fastest[size_class] != NO_PACE)
            fold_add(
                fold_shared_row(fold, (struct key){.kind = KIND_FASTEST, .number = {size_class}}),
                FASTEST_PACE, fastest[size_class]);
}

static void add_blocked(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    struct edge *edges = xcalloc(record->blocked.count + 1, sizeof *edges);
    size_t count = 0;
    FOR_ROWS (blocked, record->blocked) {
        if (!is_selected(profile, blocked->site))
            continue;
        uint64_t kind = blocked->kind == BLOCKED_IN_COLLECTIVE ? KIND_COLLECTIVES : KIND_MESSAGES;
        struct fold_row *row = fold_row(
            fold, profile, NULL, key_of(profile, blocked->site, kind, blocked->size_class, 0));
        fold_add(row, TIME, blocked->time_ns);
        fold_add(row, CALLS, blocked->calls);
        fold_add(row, VOLUME, blocked->bytes);
        if (kind == KIND_MESSAGES)
            edges[count++] = edge_of(blocked);
    }
    add_edges(fold, profile, edges, count);
    free(edges);
}

/* Many small communicators would bring too many instances; all members skip the same ones. */
static bool is_examined(const struct profile *profile, const struct instance_row *instance)
{
    enum { COMMUNICATORS_IN_FULL = 128 };
    uint64_t one_in = profile->query->extent.ranks_expected / LARGER(instance->members, 1) /
                      COMMUNICATORS_IN_FULL;
    if (one_in < 2)
        return true;
    /* The hash's lowest bits are poorly mixed, and a division by an odd number brings in the rest.
     */
    enum { MIXING_DIVISOR = 7 };
    uint64_t hash = hash_bytes(HASH_SEED, &instance->number, sizeof instance->number);
    return hash / MIXING_DIVISOR % one_in == 0;
}

static bool is_on_window_or_file(const struct profile *profile, const struct instance_row *instance)
{
    const char *function = profile->record->sites.rows[instance->site].function;
    return instance->flags & INSTANCE_UNSYNCHRONISED &&
           (strstr(function, "_Win_") || strstr(function, "_File_"));
}

/* What the clock read when the process was launched. A record's moments count from then. */
static uint64_t launch_on_clock(const struct process_row *process, enum timebase timebase)
{
    return timebase == TIME_OF_DAY ? process->launched_ns
                                   : IN_STEP_READING_NS - process->in_step_ns;
}

static void add_visit(struct fold *fold, const struct profile *profile,
                      const struct instance_row *instance, enum timebase timebase)
{
    const struct process_row *process = profile->process;
    uint64_t departure =
        launch_on_clock(process, timebase) + instance->ended_ms * STAMP_RESOLUTION_NS;
    struct fold_row *row = fold_shared_row(
        fold, (struct key){.kind = KIND_VISITS, .number = {instance->number, timebase}});
    fold_add(row, VISIT_ARRIVAL, difference(departure, instance->blocked_ns));
    fold_add(row, VISIT_DEPARTURE, departure);
    fold_add(row, VISIT_HOST, hash_text(process->host));
}

/* The member that came last to a collective is the one that spent least time in it. A fold keeps
 * the rank of a maximum but not of a minimum, so the time is turned round: the less, the larger. */
static uint64_t lateness_of(const struct instance_row *instance)
{
    return difference(LONGER_THAN_ANY_RUN_NS, instance->blocked_ns + instance->overlapped_ns);
}

static void add_instances(struct fold *fold, struct profile *profile)
{
    struct key presence = {0};
    uint64_t site = UINT64_MAX;
    FOR_ROWS (instance, profile->record->instances) {
        if (!is_examined(profile, instance))
            continue;
        uint64_t traits =
            instance->members << TRAIT_FLAG_BITS | (instance->flags & INSTANCE_UNSYNCHRONISED);
        struct fold_row *row = fold_shared_row(
            fold, (struct key){.kind = KIND_INSTANCE, .number = {instance->number, traits}});
        fold_add(row, TIME, instance->blocked_ns);
        fold_add(row, INSTANCE_LATENESS, lateness_of(instance));
        fold_add(row, INSTANCE_WORK, instance->work_us * NS_IN_US);
        if (is_on_window_or_file(profile, instance)) {
            add_visit(fold, profile, instance, TIME_OF_DAY);
            if (profile->process->in_step_ns)
                add_visit(fold, profile, instance, SINCE_IN_STEP);
        }
        if (!(instance->flags & INSTANCE_COLLECTED) || !is_selected(profile, instance->site))
            continue;
        if (site != instance->site) {
            site = instance->site;
            presence = key_of(profile, site, KIND_PRESENCE, 0, 0);
        }
        presence.number[INSTANCE_NUMBER] = instance->number;
        presence.number[INSTANCE_TRAITS] = traits;
        row = fold_row(fold, profile, NULL, presence);
        fold_add(row, TIME, instance->blocked_ns);
        fold_count_if(row, PRESENCE_SAMPLED, instance->flags & INSTANCE_IN_SAMPLE);
    }
}

void waits_add_evidence(struct fold *fold, struct profile *profile)
{
    struct fold_row *row =
        fold_shared_row(fold, (struct key){.kind = KIND_RANK, .number = {profile->process->rank}});
    fold_add(row, TIME, profile->mpi_ns);
    fold_add(row, RANK_COLLECTED, profile->collected_ns);
    add_blocked(fold, profile);
    add_fastest_paces(fold, profile->record);
    add_end(fold, profile, SENDING_END);
    add_end(fold, profile, RECEIVING_END);
    add_instances(fold, profile);
}
