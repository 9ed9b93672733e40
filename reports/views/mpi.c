#include "reports/views/view.h"

enum { CALLS, TIME, SENT, RECEIVED, TIMED, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    struct fold_row *row = NULL;
    FOR_ROWS (call, record->calls) {
        const struct site_row *site = &record->sites.rows[call->site];
        const struct profile_region *region = &profile->regions.rows[site->region];
        if (!region->selected)
            continue;
        if (profile->query->by == BY_SIZE)
            row = fold_row(
                fold, profile, region->thread,
                (struct key){.text = {intern(site->function)}, .number = {call->size_class}});
        else if (!row || call[-1].site != call->site)
            row =
                fold_row(fold, profile, region->thread,
                         profile->query->by == BY_SITE
                             ? site_key(intern(site->function), profile_site_symbol(profile, site))
                             : (struct key){.text = {intern(site->function)}});
        fold_add(row, CALLS, call->calls);
        fold_add(row, TIME, call->time_ns);
        fold_add(row, SENT, call->bytes_sent);
        fold_add(row, RECEIVED, call->bytes_received);
        fold_add(row, TIMED, site->timed);
    }
}

static void finish(struct sheet *sheet)
{
    unsigned unless_by_site = sheet->query->by == BY_SITE ? 0 : OMITTED;
    const struct column columns[] = {
        {"function"},
        {"caller", PLAIN, unless_by_site},
        {"location", PLAIN, unless_by_site},
        {"size_max_bytes", BYTES, sheet->query->by == BY_SIZE ? 0 : OMITTED},
        {"calls"},
        {"time_s", SECONDS},
        {"bytes_sent", BYTES},
        {"bytes_received", BYTES},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0) {
        const struct key *key = &row->key;
        SHEET_ADD(sheet, key, sum_of(row, TIME), text_value(key->text[SITE_FUNCTION]),
                  text_value(key->text[SITE_CALLER]), text_value(key->text[SITE_LOCATION]),
                  value_if(key->number[0] != SIZE_CLASS_NONE,
                           integer_value(size_class_max_bytes(key->number[0]))),
                  total_value(row, CALLS),
                  value_if(sum_of(row, TIMED), seconds_value(sum_of(row, TIME))),
                  total_value(row, SENT), total_value(row, RECEIVED));
        if (!sum_of(row, TIMED))
            notes_add(&sheet->table->notes, "Calls that never block, or that lie outside the "
                                            "measured span, are counted but not timed.");
    }
    sheet_sort(sheet);
}

const struct view mpi_view = {
    "mpi",
    "calls, time and bytes for each MPI function, call site or message size",
    TAKES_PER_THREAD | TAKES_WINDOW | TAKES_BY_SITE | TAKES_BY_SIZE,
    0,
    STATISTICS,
    add,
    finish,
};
