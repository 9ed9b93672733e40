#include <inttypes.h>

#include "reports/views/all_views.h"
#include "src/common/text.h"

enum { CALLS, TIME, SENT, RECEIVED, UNKNOWN, TIMED, STATISTICS };
enum { SIZE_CLASS };

static struct key key_of(struct profile *profile, const struct site_row *site,
                         const struct call_row *call)
{
    const char *function = intern(site->function);
    if (profile->query->by == BY_SITE)
        return site_key(function, profile_site_symbol(profile, site));
    uint64_t size_class = profile->query->by == BY_SIZE ? call->size_class : SIZE_CLASS_NONE;
    return (struct key){.text = {[SITE_FUNCTION] = function},
                        .number = {[SIZE_CLASS] = size_class}};
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct record *record = profile->record;
    struct fold_row *row = NULL;
    FOR_ROWS (call, record->calls) {
        const struct site_row *site = &record->sites.rows[call->site];
        const struct profile_region *region = &profile->regions.rows[site->region];
        if (!region->selected)
            continue;
        /* A site's size classes follow each other, and mostly go to the same row. */
        bool has_same_row = row && call[-1].site == call->site && profile->query->by != BY_SIZE;
        if (!has_same_row)
            row = fold_row(fold, profile, region->thread, key_of(profile, site, call));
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
            value_if(key->number[SIZE_CLASS] != SIZE_CLASS_NONE,
                     integer_value(size_class_max_bytes(key->number[SIZE_CLASS]))),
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

enum { SMALL_BYTES = 1024, MANY_A_SECOND = 50000 };

/* A small message costs the same whatever its size, so half as many take half the time. */
#define SHARE_SAVED 0.5

static bool is_small_send(const struct table *sizes, const struct row *row)
{
    return table_number(sizes, row, "size_max_bytes") <= SMALL_BYTES &&
           table_number(sizes, row, "bytes_sent") &&
           strcasestr(table_text(sizes, row, "function"), "send");
}

static void find_small_messages(const struct finder *finder)
{
    const struct table *sizes = sheet_part_by(finder->sheet, &mpi_view, BY_SIZE);
    double messages = 0; /* of the mean rank, like the times below */
    FOR_ROWS (row, sizes->rows)
        if (is_small_send(sizes, row))
            messages += table_number(sizes, row, "calls") / finder->ranks;
    double in_mpi = table_first_number(sheet_part(finder->sheet, &summary_view), "mpi_mean_s");
    double wait = table_sum(sheet_part(finder->sheet, &waits_view), "wait_s") / finder->ranks;
    double transfer = in_mpi - wait, saving = SHARE_SAVED * transfer;
    if (messages < MANY_A_SECOND * finder->span || saving < ROUGH_MARGIN * finder_threshold(finder))
        return;
    const char *evidence =
        intern_format("Each rank sends %.0f messages of at most 1 KiB, and spends %s transferring.",
                      messages, format_duration(transfer));
    finder_add(finder, (struct finding){.kind = "messages",
                                        .saving = saving,
                                        .evidence = evidence,
                                        .fix = "Half as many, twice as large,"});
}

const struct view mpi_view = {
    .name = "mpi",
    .help = "calls, time and bytes for each MPI function, call site or message size",
    .options = TAKES_PER_THREAD | TAKES_WINDOW | TAKES_BY_SITE | TAKES_BY_SIZE,
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .findings = {.find = find_small_messages,
                 .needs = VIEW_CHOICES({&mpi_view, BY_SIZE}, {&waits_view})},
    .page = PAGE_PARTS({.name = "sites", .scopes = OF_ANY, .rows_max = 400, .by = BY_SITE},
                       {.name = "sizes", .scopes = OF_ANY, .rows_max = 1600, .by = BY_SIZE}),
};
