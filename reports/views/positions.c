#include "reports/views/positions.h"

#include "reports/render/terminal.h"

enum state { RUNNING, PAUSED, KILLED, ABORTED, FINALIZED };

/* The main thread's, unless only another thread is inside MPI. */
static const struct position_row *telling_position(const struct profile *profile)
{
    const struct position_row *best = NULL;
    int best_score = -1;
    FOR_ROWS (position, profile->record->positions) {
        int score = 2 * (*position->function != '\0') +
                    (profile->regions.rows[position->region].thread->is_main != 0);
        best = score > best_score ? position : best;
        best_score = LARGER(score, best_score);
    }
    return best;
}

void positions_add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    const struct position_row *position = telling_position(profile);
    if (!position || process->ended == ENDED_EXIT)
        return;
    struct key key = {0};
    const char *function = intern_known(position->function);
    if (function)
        key = site_key(function, profile_symbol(profile, position->module, position->address_kind,
                                                position->offset, function));
    key.text[POSITION_REGION] = profile->regions.rows[position->region].path;
    key.number[POSITION_DURATION] = position->duration_ns;
    key.number[POSITION_STATE] = process->ended == ENDED_SIGNAL        ? KILLED
                                 : process->ended == ENDED_ABORT       ? ABORTED
                                 : process->flags & PROCESS_FINALIZED  ? FINALIZED
                                 : process->flags & PROCESS_PAUSED_NOW ? PAUSED
                                                                       : RUNNING;
    key.rank = process->rank;
    fold_shared_row(fold, key);
}

struct group {
    struct key key;
    struct rank_set ranks;
    uint64_t shortest_ns, longest_ns;
};

static struct map group_positions(const struct fold *fold)
{
    struct map groups = MAP_OF(struct group);
    FOR_FOLD (row, fold, KIND_POSITION) {
        struct key key = row->key;
        key.rank = key.number[POSITION_DURATION] = 0;
        struct group *group = map_obtain(&groups, &key);
        uint64_t ns = row->key.number[POSITION_DURATION];
        group->shortest_ns = group->ranks.ranges.count ? SMALLER(group->shortest_ns, ns) : ns;
        group->longest_ns = LARGER(group->longest_ns, ns);
        rank_set_add(&group->ranks, row->key.rank, row->key.rank);
    }
    return groups;
}

static void free_groups(struct map *groups)
{
    FOR_ROWS (item, groups->items)
        free(((struct group *)*item)->ranks.ranges.rows);
    map_clear(groups);
}

void positions_add_notes(struct sheet *sheet)
{
    struct map groups = group_positions(sheet->fold);
    FOR_ROWS (item, groups.items) {
        const struct group *group = *item;
        const char *const *text = group->key.text;
        notes_add(&sheet->table->notes, "%s: last seen %s, in region %s, for %s.",
                  rank_set_subject(&group->ranks),
                  text[SITE_FUNCTION]
                      ? intern_format("in %s at %s (%s)", text[SITE_FUNCTION],
                                      text[SITE_LOCATION] ? text[SITE_LOCATION] : "an unknown line",
                                      text[SITE_CALLER])
                      : "outside MPI",
                  text[POSITION_REGION], format_duration((double)group->longest_ns / 1e9));
    }
    free_groups(&groups);
}

static void finish(struct sheet *sheet)
{
    static const char *const states[] = {"collecting", "paused", "killed", "aborted", "finalized"};
    static const struct column columns[] = {
        {"ranks"},
        {"count", PLAIN, NOT_IN_TEXT},
        {"state"},
        {"in_call"},
        {"caller", PLAIN, NOT_IN_TEXT},
        {"location"},
        {"region"},
        {"duration_min_s", SECONDS, NOT_IN_TEXT},
        {"duration_max_s", SECONDS},
    };
    SHEET_BEGIN(sheet, columns);
    struct map groups = group_positions(sheet->fold);
    FOR_ROWS (item, groups.items) {
        const struct group *group = *item;
        const char *const *text = group->key.text;
        bool is_timed = group->key.number[POSITION_STATE] != PAUSED;
        /* In a hang, the few ranks that are somewhere else are the clue. */
        SHEET_ADD(sheet, &(struct key){.rank = group->ranks.ranges.rows->first},
                  1 / (double)rank_set_size(&group->ranks),
                  text_value(rank_set_format(&group->ranks)),
                  integer_value(rank_set_size(&group->ranks)),
                  text_value(states[group->key.number[POSITION_STATE]]),
                  text_value(text[SITE_FUNCTION]), text_value(text[SITE_CALLER]),
                  text_value(text[SITE_LOCATION]), text_value(text[POSITION_REGION]),
                  value_if(is_timed, seconds_value((double)group->shortest_ns)),
                  value_if(is_timed, seconds_value((double)group->longest_ns)));
    }
    if (!groups.items.count)
        notes_add(&sheet->table->notes, "All ranks that left a result have exited.");
    free_groups(&groups);
}

const struct view status_view = {
    "status", "where the ranks of a running or killed job were last seen",
    0,        SECTION_BIT(SECTION_POSITIONS),
    0,        positions_add,
    finish,
};
