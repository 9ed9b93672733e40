#include "reports/views/position_notes.h"

#include <inttypes.h>

#include "reports/views/position_groups.h"

static const char *peer_in_words(const struct position_group *group)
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

static const char *tag_in_words(const struct position_group *group)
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
static const char *message_in_words(const struct position_group *group)
{
    if (!group->message.direction)
        return "";
    return intern_format(" %s %s,%s", group->message.direction == POSITION_SENDS ? "to" : "from",
                         peer_in_words(group), tag_in_words(group));
}

static const char *call_in_words(const struct position_group *group)
{
    const char *const *text = group->key.place.text;
    if (!text[SITE_FUNCTION])
        return "outside MPI";
    return intern_format("in %s%s at %s (%s)", text[SITE_FUNCTION], message_in_words(group),
                         text[SITE_LOCATION] ? text[SITE_LOCATION] : "an unknown line",
                         text[SITE_CALLER]);
}

void position_notes_add(struct sheet *sheet)
{
    struct map groups = position_groups_of(sheet->fold);
    FOR_ROWS (item, groups.items) {
        const struct position_group *group = *item;
        double seconds = in_seconds((double)group->longest_ns);
        notes_add(&sheet->table->notes, "%s: last seen %s, in region %s%s.",
                  rank_set_subject(&group->ranks), call_in_words(group),
                  group->key.place.text[POSITION_REGION],
                  seconds > 0 ? intern_format(", for %s", format_duration(seconds)) : "");
    }
    positions_add_doubt(sheet);
    position_groups_free(&groups);
}
