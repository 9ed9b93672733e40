/* Thousands of ranks must fit a few lines. So ranks are first put together by place: call site,
 * region, state and direction. Those of a place are then grouped by a pattern in their messages,
 * such as "all wait for rank 0" or "each waits for the rank above". */
#ifndef HPCPROF_REPORTS_POSITION_GROUPS_H
#define HPCPROF_REPORTS_POSITION_GROUPS_H

#include "reports/base/rank_set.h"
#include "reports/views/positions.h"

/* How the messages of a group's ranks are alike, and what its pattern's `value` then is. */
enum likeness {
    SAME_MESSAGE,  /* the POSITION_STATE, which holds the peer and the tag */
    SAME_PEER,     /* the peer, as it is stored */
    SAME_DISTANCE, /* the peer's rank less the rank's own */
    UNLIKE,        /* 0: they share only the place */
};

/* Ranks with equal patterns make one group. */
struct pattern {
    struct key place;
    uint64_t likeness; /* an enum likeness; wide, since a map's key may have no padding */
    int64_t value;
};

struct position_group {
    struct pattern key;
    struct rank_set ranks;
    uint64_t shortest_ns, longest_ns;
    struct awaited_message message; /* of its first rank */
    bool peers_differ, tags_differ;
};

/* A map of struct position_group, from the fold's rows of KIND_POSITION. */
struct map position_groups_of(const struct fold *fold);
void position_groups_free(struct map *groups);

#endif
