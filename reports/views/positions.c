#include "reports/views/positions.h"

#include <inttypes.h>

#include "reports/views/all_views.h"

/* Far from the kinds of the views that hold positions beside rows of their own. */
enum { KIND_UNSURE_PEER = 1000 };

enum state { RUNNING, PAUSED, KILLED, ABORTED, FINALIZED };

/* A key has few numbers, so its POSITION_STATE holds all of these. */
union packed_state {
    struct {
        uint64_t state : 3, direction : 2, peer : 26, tag : 33;
    };
    uint64_t number;
};

static union packed_state state_of(const struct key *position)
{
    return (union packed_state){.number = position->number[POSITION_STATE]};
}

struct awaited_message positions_message(const struct key *position)
{
    union packed_state packed = state_of(position);
    return (struct awaited_message){packed.direction, packed.peer, packed.tag};
}

struct value positions_direction_value(uint64_t direction)
{
    static const char *const names[] = {[POSITION_SENDS] = "send", [POSITION_RECEIVES] = "receive"};
    return text_value(names[direction]);
}

struct value positions_peer_or_tag_value(uint64_t stored)
{
    if (stored == POSITION_UNKNOWN)
        return null_value();
    return stored == POSITION_ANY ? text_value("any")
                                  : integer_value(stored - POSITION_FIRST_VALUE);
}

/* A thread inside MPI tells more than one outside, and otherwise the main thread more than others.
 */
static int interest_of(const struct profile *profile, const struct position_row *position)
{
    enum { OTHER_THREAD, MAIN_THREAD, OTHER_THREAD_IN_MPI, MAIN_THREAD_IN_MPI };
    bool is_main = profile->regions.rows[position->region].thread->is_main;
    if (*position->function)
        return is_main ? MAIN_THREAD_IN_MPI : OTHER_THREAD_IN_MPI;
    return is_main ? MAIN_THREAD : OTHER_THREAD;
}

static const struct position_row *telling_position(const struct profile *profile)
{
    const struct position_row *best = NULL;
    FOR_ROWS (position, profile->record->positions)
        if (!best || interest_of(profile, position) > interest_of(profile, best))
            best = position;
    return best;
}

static enum state state_of_process(const struct profile *profile)
{
    const struct process_row *process = profile->process;
    if (process->ended != ENDED_NOT_YET)
        return process->ended == ENDED_ABORT ? ABORTED : KILLED;
    if (process->flags & PROCESS_FINALIZED)
        return FINALIZED;
    if (profile->has_vanished)
        return KILLED;
    return process->flags & PROCESS_PAUSED_NOW ? PAUSED : RUNNING;
}

void positions_add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    const struct position_row *position = telling_position(profile);
    if (!position || process->ended == ENDED_EXIT || process->ended == ENDED_EXEC)
        return;
    struct key key = {0};
    const char *function = intern_known(position->function);
    if (function)
        key = site_key(function, profile_code_symbol(profile, SECTION_POSITIONS, position));
    key.text[POSITION_REGION] = profile->regions.rows[position->region].path;
    key.number[POSITION_DURATION] = position->duration_ns;
    union packed_state packed = {.state = state_of_process(profile),
                                 .direction = position->direction,
                                 .peer = position->peer,
                                 .tag = position->tag};
    key.number[POSITION_STATE] = packed.number;
    key.rank = process->rank;
    fold_shared_row(fold, key);
    /* Only Open MPI shows which of a call's requests are complete already. */
    if (position->direction && function && ends_with(function, "all") &&
        !starts_with(process->mpi_library, "Open MPI"))
        fold_shared_row(fold, (struct key){.kind = KIND_UNSURE_PEER});
}

/* Thousands of ranks must fit a few lines. So ranks are first put together by place: call site,
 * region, state and direction. Those of a place are then grouped by a pattern in their messages,
 * such as "all wait for rank 0" or "each waits for the rank above". */

/* How the peers of a group's ranks are alike. */
enum likeness { SAME_MESSAGE, SAME_PEER, SAME_DISTANCE, UNLIKE };

/* The ranks of one place have a row for each message while there are this few; otherwise a row for
 * each of this many commonest patterns, and one for the rest. */
enum { ROWS_OF_A_PLACE = 8, RANKS_IN_A_PATTERN = 3 };

struct pattern {
    struct key place; /* with the state and the direction */
    uint64_t likeness;
    int64_t value;
};

struct group {
    struct pattern key;
    struct rank_set ranks;
    uint64_t shortest_ns, longest_ns;
    struct awaited_message message; /* of its first rank */
    bool peers_differ, tags_differ;
};

static struct pattern pattern_of(const struct key *position, enum likeness likeness)
{
    union packed_state packed = state_of(position);
    struct pattern pattern = {*position, likeness};
    pattern.place.rank = pattern.place.number[POSITION_DURATION] = 0;
    pattern.place.number[POSITION_STATE] =
        (union packed_state){.state = packed.state, .direction = packed.direction}.number;
    if (likeness == SAME_DISTANCE && packed.peer >= POSITION_FIRST_VALUE)
        pattern.value = (int64_t)packed.peer - POSITION_FIRST_VALUE - (int64_t)position->rank;
    else if (likeness == SAME_DISTANCE || likeness == SAME_PEER)
        pattern = (struct pattern){pattern.place, SAME_PEER, (int64_t)packed.peer};
    else if (likeness == SAME_MESSAGE)
        pattern.value = (int64_t)packed.number;
    return pattern;
}

static void join_group(struct map *groups, const struct key *position, enum likeness likeness)
{
    struct pattern pattern = pattern_of(position, likeness);
    struct group *group = map_obtain(groups, &pattern);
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
    struct pattern key;
    fold_rows rows;
};

static struct map group_positions(const struct fold *fold)
{
    struct map places = MAP_OF(struct place), groups = MAP_OF(struct group);
    FOR_FOLD (row, fold, KIND_POSITION) {
        struct pattern pattern = pattern_of(&row->key, UNLIKE);
        struct place *place = map_obtain(&places, &pattern);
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

static void free_groups(struct map *groups)
{
    FOR_ROWS (item, groups->items)
        free(((struct group *)*item)->ranks.ranges.rows);
    map_clear(groups);
}

static struct value peer_value(const struct group *group)
{
    if (!group->peers_differ)
        return positions_peer_or_tag_value(group->message.peer);
    if (group->key.likeness == SAME_DISTANCE)
        return text_value(intern_format("rank%+" PRId64, group->key.value));
    return text_value("various");
}

static struct value tag_value(const struct group *group)
{
    return group->tags_differ ? text_value("various")
                              : positions_peer_or_tag_value(group->message.tag);
}

static const char *peer_in_words(const struct group *group)
{
    uint64_t peer = group->message.peer;
    int64_t distance = group->key.value;
    if (group->peers_differ && group->key.likeness != SAME_DISTANCE)
        return "various ranks";
    if (group->peers_differ && distance == 0)
        return "itself";
    if (group->peers_differ)
        return intern_format("the rank %" PRId64 " %s", imaxabs(distance),
                             distance > 0 ? "above" : "below");
    if (peer == POSITION_UNKNOWN)
        return "an unknown rank";
    return peer == POSITION_ANY ? "any rank"
                                : intern_format("rank %" PRIu64, peer - POSITION_FIRST_VALUE);
}

static const char *tag_in_words(const struct group *group)
{
    uint64_t tag = group->message.tag;
    if (group->tags_differ)
        return " various tags,";
    if (tag == POSITION_UNKNOWN)
        return "";
    return tag == POSITION_ANY ? " any tag,"
                               : intern_format(" tag %" PRIu64 ",", tag - POSITION_FIRST_VALUE);
}

/* Such as " from rank 1, tag 7,"; empty where there is no message. */
static const char *message_in_words(const struct group *group)
{
    if (!group->message.direction)
        return "";
    return intern_format(" %s %s,%s", group->message.direction == POSITION_SENDS ? "to" : "from",
                         peer_in_words(group), tag_in_words(group));
}

static const char *call_in_words(const struct group *group)
{
    const char *const *text = group->key.place.text;
    if (!text[SITE_FUNCTION])
        return "outside MPI";
    return intern_format("in %s%s at %s (%s)", text[SITE_FUNCTION], message_in_words(group),
                         text[SITE_LOCATION] ? text[SITE_LOCATION] : "an unknown line",
                         text[SITE_CALLER]);
}

static void add_doubt(struct sheet *sheet)
{
    if (fold_find(sheet->fold, (struct key){.kind = KIND_UNSURE_PEER}))
        notes_add(&sheet->table->notes,
                  "This MPI does not show which requests of an MPI_Waitall or MPI_Testall are "
                  "complete already, so the peer and tag are those of its first receive, or else "
                  "of its first send.");
}

void positions_add_notes(struct sheet *sheet)
{
    struct map groups = group_positions(sheet->fold);
    FOR_ROWS (item, groups.items) {
        const struct group *group = *item;
        double seconds = in_seconds((double)group->longest_ns);
        notes_add(&sheet->table->notes, "%s: last seen %s, in region %s%s.",
                  rank_set_subject(&group->ranks), call_in_words(group),
                  group->key.place.text[POSITION_REGION],
                  seconds > 0 ? intern_format(", for %s", format_duration(seconds)) : "");
    }
    add_doubt(sheet);
    free_groups(&groups);
}

static void finish(struct sheet *sheet)
{
    static const char *const states[] = {[RUNNING] = "collecting",
                                         [PAUSED] = "paused",
                                         [KILLED] = "killed",
                                         [ABORTED] = "aborted",
                                         [FINALIZED] = "finalized"};
    struct map groups = group_positions(sheet->fold);
    unsigned unless_messages = NOT_IN_TEXT;
    FOR_ROWS (item, groups.items)
        if (((const struct group *)*item)->message.direction)
            unless_messages = 0;
    const struct column columns[] = {
        {"ranks"},
        {"count", PLAIN, NOT_IN_TEXT},
        {"state"},
        {"in_call"},
        {"caller", PLAIN, NOT_IN_TEXT},
        {"location"},
        {"region"},
        {"duration_min_s", SECONDS, NOT_IN_TEXT},
        {"duration_max_s", SECONDS},
        {"direction", PLAIN, unless_messages},
        {"peer", PLAIN, unless_messages},
        {"tag", PLAIN, unless_messages},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_ROWS (item, groups.items) {
        const struct group *group = *item;
        const char *const *text = group->key.place.text;
        enum state state = state_of(&group->key.place).state;
        bool is_timed = state != PAUSED;
        /* In a hang, the few ranks that are somewhere else are the clue. */
        SHEET_ADD(sheet, &(struct key){.rank = group->ranks.ranges.rows->first},
                  1 / (double)rank_set_size(&group->ranks),
                  text_value(rank_set_format(&group->ranks)),
                  integer_value(rank_set_size(&group->ranks)), text_value(states[state]),
                  text_value(text[SITE_FUNCTION]), text_value(text[SITE_CALLER]),
                  text_value(text[SITE_LOCATION]), text_value(text[POSITION_REGION]),
                  value_if(is_timed, seconds_value((double)group->shortest_ns)),
                  value_if(is_timed, seconds_value((double)group->longest_ns)),
                  positions_direction_value(group->message.direction), peer_value(group),
                  tag_value(group));
    }
    add_doubt(sheet);
    const char *killed = sheet->coverage->fates.ranks[FATE_KILLED];
    if (!groups.items.count && killed)
        notes_add(&sheet->table->notes, "%s: killed, between or in a short step of its script.",
                  killed);
    else if (!groups.items.count)
        notes_add(&sheet->table->notes, "All ranks that left a result have exited.");
    free_groups(&groups);
}

const struct view status_view = {
    .name = "status",
    .help = "where the ranks of a running or killed job were last seen",
    .options = OF_WHOLE_RANKS | NOT_ON_PAGE,
    .sections = {.positions = true},
    .add = positions_add,
    .finish = finish,
};
