/* The two views of --collect threading. */
#include <inttypes.h>

#include "reports/views/view.h"

enum { CALLS, TIME, STATISTICS };
enum { KIND_WATCHED = 1 };
enum { OBJECT = SITE_FILE };

static void note_method(struct fold *fold, const struct profile *profile)
{
    if (profile->process->flags & PROCESS_WATCHED_LOCKS)
        fold_shared_row(fold, (struct key){KIND_WATCHED});
}

static void explain_if_unwatched(struct sheet *sheet)
{
    if (!fold_find(sheet->fold, (struct key){KIND_WATCHED}))
        notes_add(&sheet->table->notes,
                  "Locks and concurrency were not measured; run with --collect threading.");
}

static const char *name_object(struct profile *profile, const struct lock_row *lock)
{
    if (!lock->object_module)
        return lock->object_offset ? intern_format("0x%" PRIx64, lock->object_offset) : NULL;
    const struct code_frame *variable = profile_data_symbol(profile, SECTION_LOCKS, lock)->frames;
    return strstr(variable->function, "+0x") ? variable->location : variable->function;
}

static void add_locks(struct fold *fold, struct profile *profile)
{
    note_method(fold, profile);
    FOR_ROWS (lock, profile->record->locks) {
        const struct profile_region *region = &profile->regions.rows[lock->region];
        if (!region->selected)
            continue;
        const char *function = intern(lock->function);
        struct key key = site_key(function, profile_code_symbol(profile, SECTION_LOCKS, lock));
        key.text[OBJECT] = name_object(profile, lock);
        struct fold_row *row = fold_row(fold, profile, region->thread, key);
        fold_add(row, CALLS, lock->calls);
        fold_add(row, TIME, lock->wait_ns);
    }
}

static void finish_locks(struct sheet *sheet)
{
    static const struct column columns[] = {{"function"}, {"caller"}, {"location"},
                                            {"object"},   {"calls"},  {"wait_s", SECONDS}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, TIME), text_value(row->key.text[SITE_FUNCTION]),
                  text_value(row->key.text[SITE_CALLER]), text_value(row->key.text[SITE_LOCATION]),
                  text_value(row->key.text[OBJECT]), total_value(row, CALLS),
                  seconds_value(sum_of(row, TIME)));
    sheet_sort(sheet);
    explain_if_unwatched(sheet);
}

static void add_concurrency(struct fold *fold, struct profile *profile)
{
    note_method(fold, profile);
    FOR_ROWS (level, profile->record->concurrency)
        fold_add(fold_row(fold, profile, NULL, (struct key){.number = {level->threads}}), TIME,
                 level->time_ns);
}

static void finish_concurrency(struct sheet *sheet)
{
    static const struct column columns[] = {{"threads"}, {"time_s", SECONDS}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, TIME), integer_value(row->key.number[0]),
                  seconds_value(sum_of(row, TIME)));
    explain_if_unwatched(sheet);
    if (sheet->query->region)
        notes_add(&sheet->table->notes,
                  "Concurrency is that of the whole program, not of one region.");
}

const struct view locks_view = {
    "locks",          "time blocked, by call site and object",
    TAKES_PER_THREAD, {.locks = true},
    STATISTICS,       add_locks,
    finish_locks,
};

const struct view concurrency_view = {
    "concurrency",
    "time spent with 0, 1, 2... threads busy",
    0,
    {.concurrency = true},
    STATISTICS,
    add_concurrency,
    finish_concurrency,
};
