#include "reports/views/all_views.h"
#include "reports/views/threading.h"

enum { TIME, STATISTICS };
enum { BUSY_THREADS };

static void add(struct fold *fold, struct profile *profile)
{
    threading_add_method(fold, profile);
    FOR_ROWS (level, profile->record->concurrency) {
        struct key key = {.number = {[BUSY_THREADS] = level->threads}};
        fold_add(fold_row(fold, profile, NULL, key), TIME, level->time_ns);
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {{"threads"}, {"time_s", SECONDS}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, TIME), integer_value(row->key.number[BUSY_THREADS]),
                  seconds_value(sum_of(row, TIME)));
    threading_explain(sheet);
    if (sheet->query->region)
        notes_add(&sheet->table->notes,
                  "Concurrency is that of the whole program, not of one region.");
}

static const struct page_column page_columns[] = {
    {"threads", "Busy threads"}, {"time_s", "Time", BAR_OF_WORK}, {0}};

const struct view concurrency_view = {
    .name = "concurrency",
    .help = "time spent with 0, 1, 2... threads busy",
    .sections = {.concurrency = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "concurrency",
                        .scopes = OF_JOB | OF_RANK,
                        .section = "Threads",
                        .title = "Concurrency",
                        .columns = page_columns,
                        .is_hidden_if_empty = true,
                        .hides_notes = true}),
};
