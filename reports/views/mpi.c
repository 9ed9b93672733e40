#include <inttypes.h>

#include "reports/views/view.h"
#include "src/common/text.h"

enum { CALLS, TIME, SENT, RECEIVED, UNKNOWN, TIMED, STATISTICS };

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
        fold_add(row, UNKNOWN, call->unknown_receives);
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
    total unknown = 0;
    FOR_FOLD (row, sheet->fold, 0) {
        const struct key *key = &row->key;
        /* A window has the whole run's unknown receives, even of functions not called in it. */
        if (!sum_of(row, CALLS) && !sum_of(row, TIME) && sum_of(row, UNKNOWN))
            continue;
        unknown += row->statistics[UNKNOWN].sum;
        SHEET_ADD(
            sheet, key, sum_of(row, TIME), text_value(key->text[SITE_FUNCTION]),
            text_value(key->text[SITE_CALLER]), text_value(key->text[SITE_LOCATION]),
            value_if(key->number[0] != SIZE_CLASS_NONE,
                     integer_value(size_class_max_bytes(key->number[0]))),
            total_value(row, CALLS), value_if(sum_of(row, TIMED), seconds_value(sum_of(row, TIME))),
            total_value(row, SENT),
            value_if(sum_of(row, RECEIVED) || !sum_of(row, UNKNOWN), total_value(row, RECEIVED)));
        if (!sum_of(row, TIMED))
            notes_add(&sheet->table->notes, "Calls that never block, or that lie outside the "
                                            "measured span, are counted but not timed.");
    }
    if (unknown)
        notes_add(&sheet->table->notes,
                  "The bytes of %" PRIu64
                  " receive%s%s are unknown, and left out of bytes_received: "
                  "never completed, freed early, or still pending.",
                  (uint64_t)unknown, plural((uint64_t)unknown),
                  query_has_window(sheet->query) ? " in the whole run" : "");
    sheet_sort(sheet);
}

const struct view mpi_view = {
    "mpi",
    "calls, time and bytes for each MPI function, call site or message size",
    TAKES_PER_THREAD | TAKES_WINDOW | TAKES_BY_SITE | TAKES_BY_SIZE,
    {.process = true},
    STATISTICS,
    add,
    finish,
};
