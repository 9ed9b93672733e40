#include "reports/views/position_groups.h"

/* The ranks of one place have a row for each message while there are this few; otherwise a row for
 * each of this many commonest patterns, and one for the rest. */
enum { ROWS_OF_A_PLACE = 8, RANKS_IN_A_PATTERN = 3 };

/* The pattern that the position has when it is compared with others in this way. A peer that is
 * "any" or unknown lies at no distance, so asking for SAME_DISTANCE then gives SAME_PEER. */
static struct pattern pattern_of(const struct key *position, enum likeness likeness)
{
    uint64_t peer = positions_message(position).peer;
    bool peer_is_a_rank = peer >= POSITION_FIRST_VALUE;
    if (likeness == SAME_DISTANCE && !peer_is_a_rank)
        likeness = SAME_PEER;

    struct pattern pattern = {.place = positions_place(position), .likeness = likeness};
    switch (likeness) {
    case SAME_MESSAGE:
        pattern.value = (int64_t)position->number[POSITION_STATE];
        break;
    case SAME_PEER:
        pattern.value = (int64_t)peer;
        break;
    case SAME_DISTANCE:
        pattern.value = (int64_t)(peer - POSITION_FIRST_VALUE) - (int64_t)position->rank;
        break;
    case UNLIKE:
        break;
    }
    return pattern;
}

static void join_group(struct map *groups, const struct key *position, enum likeness likeness)
{
    struct pattern pattern = pattern_of(position, likeness);
    struct position_group *group = map_obtain(groups, &pattern);
    struct awaited_message message = positions_message(position);
    uint64_t ns = position->number[POSITION_DURATION];
    if (!group->ranks.ranges.count) {
        group->shortest_ns = ns;
        group->message = message;
    }
    group->shortest_ns = SMALLER(group->shortest_ns, ns);
    group->longest_ns = LARGER(group->longest_ns, ns);
    group->peers_differ |= message.peer != group->message.peer;
    group->tags_differ |= message.tag != group->message.tag;
    rank_set_add(&group->ranks, position->rank, position->rank);
}

/* The pattern that most of some ranks have, and how many patterns they have. */
struct census {
    struct pattern commonest;
    size_t its_ranks, patterns;
};

struct tally {
    struct pattern key;
    size_t ranks;
};

static struct census take_census(fold_rows rows, enum likeness likeness)
{
    struct map tallies = MAP_OF(struct tally);
    struct census census = {0};
    FOR_ROWS (row, rows) {
        struct pattern pattern = pattern_of(&(*row)->key, likeness);
        struct tally *tally = map_obtain(&tallies, &pattern);
        if (++tally->ranks > census.its_ranks)
            census = (struct census){pattern, tally->ranks};
    }
    census.patterns = tallies.items.count;
    map_clear(&tallies);
    return census;
}

/* Moves the ranks that have the commonest pattern out of `rows`. False if none is common. */
static bool group_commonest(struct map *groups, fold_rows *rows)
{
    struct census by_peer = take_census(*rows, SAME_PEER),
                  by_distance = take_census(*rows, SAME_DISTANCE);
    struct census best = by_distance.its_ranks > by_peer.its_ranks ? by_distance : by_peer;
    if (best.its_ranks < RANKS_IN_A_PATTERN)
        return false;
    size_t kept = 0;
    FOR_ROWS (row, *rows) {
        struct pattern pattern = pattern_of(&(*row)->key, best.commonest.likeness);
        if (pattern.likeness == best.commonest.likeness && pattern.value == best.commonest.value)
            join_group(groups, &(*row)->key, pattern.likeness);
        else
            rows->rows[kept++] = *row;
    }
    rows->count = kept;
    return true;
}

static bool are_few(fold_rows rows)
{
    return take_census(rows, SAME_MESSAGE).patterns <= ROWS_OF_A_PLACE;
}

static void group_place(struct map *groups, fold_rows rows)
{
    for (int i = 0; i < ROWS_OF_A_PLACE && !are_few(rows); i++)
        if (!group_commonest(groups, &rows))
            break;
    enum likeness of_the_rest = are_few(rows) ? SAME_MESSAGE : UNLIKE;
    FOR_ROWS (row, rows)
        join_group(groups, &(*row)->key, of_the_rest);
}

struct place {
    struct key key;
    fold_rows rows;
};

struct map position_groups_of(const struct fold *fold)
{
    struct map places = MAP_OF(struct place), groups = MAP_OF(struct position_group);
    FOR_FOLD (row, fold, KIND_POSITION) {
        struct key key = positions_place(&row->key);
        struct place *place = map_obtain(&places, &key);
        ARRAY_PUSH(place->rows, row);
    }
    FOR_ROWS (item, places.items) {
        struct place *place = *item;
        group_place(&groups, place->rows);
        free(place->rows.rows);
    }
    map_clear(&places);
    return groups;
}

void position_groups_free(struct map *groups)
{
    FOR_ROWS (item, groups->items)
        free(((struct position_group *)*item)->ranks.ranges.rows);
    map_clear(groups);
}
