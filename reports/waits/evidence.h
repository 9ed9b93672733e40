/* The rows of the fold that waits are estimated from. Each kind has its own use for a key's two
 * numbers, and for the three statistics. */
#ifndef HPCPROF_REPORTS_EVIDENCE_H
#define HPCPROF_REPORTS_EVIDENCE_H

#include "reports/waits/waits.h"

enum {
    /* These have a call site's texts in their key. */
    KIND_MESSAGES,    /* a site's point-to-point calls of one size class */
    KIND_EDGE,        /* a rank's wait at a site for one peer; its largest only */
    KIND_COLLECTIVES, /* all of a site's collective calls */
    KIND_PRESENCE,    /* those of a site's calls that were part of one instance of a collective */
    KIND_TRAFFIC, /* a site's large messages of one size class and peer; a rank's largest only */
    /* These have none. */
    KIND_INSTANCE, /* one instance of a collective, over all its members */
    KIND_VISITS,   /* when they came and went, if it is on a window or file */
    KIND_FASTEST,  /* the best pace of one size class */
    KIND_END,      /* what one rank needs for its end of its messages */
    KIND_RANK,     /* one rank's time in MPI */
};

/* The keys' numbers. */
enum { SIZE_CLASS, TRAFFIC_PEER };         /* the first also for KIND_MESSAGES and KIND_FASTEST */
enum { OWN_RANK, EDGE_PEER };              /* the first also for KIND_END and KIND_RANK */
enum { INSTANCE_NUMBER, INSTANCE_TRAITS }; /* also for KIND_PRESENCE; the first for KIND_VISITS */
enum { END_SIDE = 1, VISITS_TIMEBASE = 1 };

/* The statistics. */
enum { TIME, CALLS, VOLUME }; /* the first also for the next three kinds and for KIND_EDGE */
enum { INSTANCE_LATENESS = TIME + 1, INSTANCE_WORK };
enum { PRESENCE_SAMPLED = TIME + 1 };
enum { RANK_COLLECTED = TIME + 1 };
enum { VISIT_ARRIVAL, VISIT_DEPARTURE, VISIT_HOST };
enum { TRAFFIC_SENT, TRAFFIC_RECEIVED, TRAFFIC_MESSAGES };
enum { FASTEST_PACE };
enum { END_COST, END_SLOWEST_PACE, END_BYTES };

/* An instance's traits are its number of members, above this many bits of its flags. */
enum { TRAIT_FLAG_BITS = 8 };

/* The time of day is exact within a host. Hosts are compared from when their ranks left the first
 * collective of the whole job. */
enum timebase { TIME_OF_DAY, SINCE_IN_STEP };

/* The end of an instance is stored in milliseconds. */
enum { STAMP_RESOLUTION_NS = 1000000 };

/* A rank's part in its messages. */
enum end { SENDING_END, RECEIVING_END };

/* A pace is the nanoseconds that this many bytes take. */
enum { PACE_BYTES = 1 << 20 };

/* What a message of up to 64 KiB costs at most; a larger one's cost is measured. */
enum { SMALL_CLASS_MAX = 18, SMALL_LATENCY_NS = 2000 };

#endif
