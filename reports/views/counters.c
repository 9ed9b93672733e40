#include <inttypes.h>

#include "reports/views/all_views.h"
#include "reports/views/tree.h"

enum { TIME, VALUE, INEXACT, MISSING, STATISTICS };
enum { KIND_COUNT, KIND_REASON };
enum { UNIT };

static struct fold_row *row_for(struct fold *fold, const struct profile *profile, size_t region,
                                size_t event)
{
    const struct event_row *described = &profile->record->events.rows[event];
    struct key key = region_key(&profile->regions.rows[region]);
    key.text[TREE_DETAIL] = intern(described->name);
    key.number[UNIT] = described->unit;
    struct fold_row *row = fold_row(fold, profile, profile->regions.rows[region].thread, key);
    fold_add(row, TIME, profile->record->regions.rows[region].time_ns);
    return row;
}

static void add_missing(struct fold *fold, const struct profile *profile, size_t event)
{
    const struct event_row *described = &profile->record->events.rows[event];
    fold_shared_row(
        fold, (struct key){.kind = KIND_REASON,
                           .text = {intern(described->name), intern(described->missing_because)}});
    for (size_t region = 0; region < profile->regions.count; region++)
        if (region_is_shown(profile, region))
            fold_add(row_for(fold, profile, region, event), MISSING, 1);
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    for (size_t event = 0; event < record->events.count; event++)
        if (*record->events.rows[event].missing_because)
            add_missing(fold, profile, event);
    FOR_ROWS (count, record->counts) {
        const struct event_row *event = &record->events.rows[count->event];
        if (!region_is_shown(profile, count->region))
            continue;
        struct fold_row *row = row_for(fold, profile, count->region, count->event);
        bool use_total = event->has_process_total && !profile->query->per_thread &&
                         record->regions.rows[count->region].kind == REGION_ROOT;
        if (!use_total) {
            fold_add(row, VALUE, count->value);
            fold_count_if(row, INEXACT, !count->exact);
        } else if (profile->regions.rows[count->region].thread->is_main) {
            fold_add(row, VALUE, event->process_total);
        }
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"region"}, {"name", PLAIN, NOT_IN_TEXT}, {"event"}, {"value"}, {"unit"}, {"exact"},
    };
    SHEET_BEGIN(sheet, columns);
    tree_rows rows = tree_order(sheet->fold, TIME);
    FOR_ROWS (at, rows) {
        const struct fold_row *row = at->row;
        bool is_time = row->key.number[UNIT] == UNIT_NANOSECONDS, known = !sum_of(row, MISSING);
        SHEET_ADD(
            sheet, &row->key, sum_of(row, TIME), text_value(row->key.text[TREE_PATH]),
            text_value(row->key.text[TREE_NAME]), text_value(row->key.text[TREE_DETAIL]),
            value_if(known, is_time ? seconds_value(sum_of(row, VALUE)) : total_value(row, VALUE)),
            text_value(is_time ? "s" : "count"), boolean_value(known && !sum_of(row, INEXACT)));
        if (sum_of(row, INEXACT))
            notes_add(
                &sheet->table->notes,
                "Values that are not exact are estimates: the region is short and was read on "
                "some of its calls (--collect counting reads all), another thread paused the "
                "rank, or a thread was still running at the end.");
    }
    free(rows.rows);
    FOR_FOLD (reason, sheet->fold, KIND_REASON)
        notes_add(
            &sheet->table->notes, "%s was not counted%s: %s.", reason->key.text[0],
            reason->ranks < sheet->coverage->ranks
                ? intern_format(" on %" PRIu64 " rank%s", reason->ranks, plural(reason->ranks))
                : "",
            reason->key.text[1]);
}

const struct view counters_view = {
    .name = "counters",
    .help = "PAPI and operating-system events in each region",
    .options = TAKES_PER_THREAD | NOT_ON_PAGE,
    .sections = {.counts = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
};
