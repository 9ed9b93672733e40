/* A row for each group of unfinished ranks that were last seen in the same place. */
#include <inttypes.h>

#include "reports/views/all_views.h"
#include "reports/views/position_groups.h"

enum {
    COLUMN_RANKS,
    COLUMN_COUNT,
    COLUMN_STATE,
    COLUMN_IN_CALL,
    COLUMN_CALLER,
    COLUMN_LOCATION,
    COLUMN_REGION,
    COLUMN_SHORTEST,
    COLUMN_LONGEST,
    COLUMN_DIRECTION,
    COLUMN_PEER,
    COLUMN_TAG,
    COLUMNS
};

static struct value peer_value(const struct position_group *group)
{
    if (!group->peers_differ)
        return positions_peer_or_tag_value(group->message.peer);
    if (group->key.likeness == SAME_DISTANCE)
        return text_value(intern_format("rank%+" PRId64, group->key.value));
    return text_value("various");
}

static struct value tag_value(const struct position_group *group)
{
    return group->tags_differ ? text_value("various")
                              : positions_peer_or_tag_value(group->message.tag);
}

static void add_row(struct sheet *sheet, const struct position_group *group)
{
    static const char *const states[] = {[RUNNING] = "collecting",
                                         [PAUSED] = "paused",
                                         [KILLED] = "killed",
                                         [ABORTED] = "aborted",
                                         [FINALIZED] = "finalized"};
    const struct key *place = &group->key.place;
    enum rank_state state = positions_state(place);
    bool is_timed = state != PAUSED;
    uint64_t ranks = rank_set_size(&group->ranks);
    const struct value values[COLUMNS] = {
        [COLUMN_RANKS] = text_value(rank_set_format(&group->ranks)),
        [COLUMN_COUNT] = integer_value(ranks),
        [COLUMN_STATE] = text_value(states[state]),
        [COLUMN_IN_CALL] = text_value(place->text[SITE_FUNCTION]),
        [COLUMN_CALLER] = text_value(place->text[SITE_CALLER]),
        [COLUMN_LOCATION] = text_value(place->text[SITE_LOCATION]),
        [COLUMN_REGION] = text_value(place->text[POSITION_REGION]),
        [COLUMN_SHORTEST] = value_if(is_timed, seconds_value((double)group->shortest_ns)),
        [COLUMN_LONGEST] = value_if(is_timed, seconds_value((double)group->longest_ns)),
        [COLUMN_DIRECTION] = positions_direction_value(group->message.direction),
        [COLUMN_PEER] = peer_value(group),
        [COLUMN_TAG] = tag_value(group),
    };
    /* In a hang, the few ranks that are somewhere else are the clue, so small groups weigh most. */
    double weight = 1 / (double)ranks;
    sheet_add(sheet, &(struct key){.rank = group->ranks.ranges.rows->first}, weight, values);
}

static bool any_awaits_message(const struct map *groups)
{
    FOR_ROWS (item, groups->items)
        if (((const struct position_group *)*item)->message.direction)
            return true;
    return false;
}

static void note_why_empty(struct sheet *sheet)
{
    const char *killed = sheet->coverage->fates.ranks[FATE_KILLED];
    if (killed)
        notes_add(&sheet->table->notes, "%s: killed, between or in a short step of its script.",
                  killed);
    else
        notes_add(&sheet->table->notes, "All ranks that left a result have exited.");
}

static void finish(struct sheet *sheet)
{
    struct map groups = position_groups_of(sheet->fold);
    unsigned unless_messages = any_awaits_message(&groups) ? 0 : NOT_IN_TEXT;
    const struct column columns[COLUMNS] = {
        [COLUMN_RANKS] = {"ranks"},
        [COLUMN_COUNT] = {"count", PLAIN, NOT_IN_TEXT},
        [COLUMN_STATE] = {"state"},
        [COLUMN_IN_CALL] = {"in_call"},
        [COLUMN_CALLER] = {"caller", PLAIN, NOT_IN_TEXT},
        [COLUMN_LOCATION] = {"location"},
        [COLUMN_REGION] = {"region"},
        [COLUMN_SHORTEST] = {"duration_min_s", SECONDS, NOT_IN_TEXT},
        [COLUMN_LONGEST] = {"duration_max_s", SECONDS},
        [COLUMN_DIRECTION] = {"direction", PLAIN, unless_messages},
        [COLUMN_PEER] = {"peer", PLAIN, unless_messages},
        [COLUMN_TAG] = {"tag", PLAIN, unless_messages},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_ROWS (item, groups.items)
        add_row(sheet, *item);
    positions_add_doubt(sheet);
    if (!groups.items.count)
        note_why_empty(sheet);
    position_groups_free(&groups);
}

const struct view status_view = {
    .name = "status",
    .help = "where the ranks of a running or killed job were last seen",
    .options = OF_WHOLE_RANKS | NOT_ON_PAGE,
    .sections = {.positions = true},
    .add = positions_add,
    .finish = finish,
};
