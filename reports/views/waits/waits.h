/* Who waited for whom. evidence.c folds the records; messages.c and collectives.c each turn their
 * part into accounts by call site; causes.c follows chains of waiting back to their start. */
#ifndef HPCPROF_REPORTS_WAITS_H
#define HPCPROF_REPORTS_WAITS_H

#include "reports/views/view.h"

/* Rows keyed by call site come first. */
enum {
    KIND_MESSAGES,    /* number: the size class */
    KIND_EDGE,        /* number: the rank and the peer that it waited for; a rank's largest only */
    KIND_COLLECTIVES, /* all of the site's */
    KIND_PRESENCE,    /* number: an instance that the site took part in */
    KIND_TRAFFIC,     /* number: a large size class, and the peer; a rank's largest only */
    KIND_INSTANCE,    /* number: the instance, and its members and flags */
    KIND_VISITS,      /* number: an instance on a window or file, and an enum timebase */
    KIND_FASTEST,     /* number: a size class */
    KIND_END,         /* number: a rank, and its enum end */
    KIND_RANK,        /* number: the rank */
};

/* Each kind uses the three statistics in its own way. */
enum { TIME, CALLS, VOLUME, STATISTICS };
enum { INSTANCE_LATENESS = CALLS, INSTANCE_WORK = VOLUME };
enum { VISIT_ARRIVAL, VISIT_DEPARTURE, VISIT_HOST };
enum { PRESENCE_SAMPLED = CALLS };
enum { RANK_COLLECTED = CALLS };
enum { TRAFFIC_SENT, TRAFFIC_RECEIVED, TRAFFIC_MESSAGES };
enum { END_COST, END_SLOWEST_PACE, END_BYTES };

/* The time of day is exact within a host. Hosts are compared from when their ranks left the first
 * collective of the whole job. */
enum timebase { TIME_OF_DAY, SINCE_IN_STEP };

/* The end of an instance is stored in milliseconds. */
enum { STAMP_RESOLUTION_NS = 1000000 };

/* A rank's part in its messages. */
enum end { SENDING_END, RECEIVING_END, ENDS };

/* A pace is the nanoseconds that this many bytes take. */
enum { PACE_BYTES = 1 << 20 };

/* No quicker than this did a message's bytes really move within the call. */
#define FASTEST_BYTES_PER_NS 50.0

/* What a message of up to 64 KiB costs at most; a larger one's cost is measured. */
enum { SMALL_CLASS_MAX = 18, SMALL_LATENCY_NS = 2000 };

void waits_add_evidence(struct fold *fold, struct profile *profile);

struct blame {
    uint64_t rank;
    double ns;
};

/* A call site's totals, and the wait that each rank has caused there. */
struct account {
    struct key key;
    double time_ns, wait_ns;
    bool is_known;
    uint64_t longest_ns, waiting_rank;
    ARRAY_OF(struct blame) blames;
};

/* The key of the row's call site, whatever its kind. */
struct key waits_site_of(const struct fold_row *row);

/* That site's account, with the row's totals added. */
struct account *waits_account(struct map *accounts, const struct fold_row *row);

/* Who waits most for whom, and how much of its time each rank spends in MPI. */
struct causes {
    struct map ranks;
    double least_share, mean_share;
    uint64_t least_waiting;
};

void causes_init(struct causes *causes, const struct fold *fold);
void causes_add_link(struct causes *causes, uint64_t waiter, uint64_t late, double ns);

/* The rank at the start of the chain that made `late` late. `waiter` is NO_RANK for a collective.
 */
#define NO_RANK UINT64_MAX
uint64_t causes_find(const struct causes *causes, uint64_t waiter, uint64_t late);

void waits_for_messages(const struct sheet *sheet, const struct causes *causes,
                        struct map *accounts);
void waits_in_collectives(const struct sheet *sheet, const struct causes *causes,
                          struct map *accounts);

#endif
