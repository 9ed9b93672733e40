/* Lock waits: their table, their finding and their part of the page. */
#include <inttypes.h>

#include "reports/views/all_views.h"
#include "reports/views/threading.h"

enum { CALLS, TIME, STATISTICS };

/* A key is that of a call site, with the object in place of the source file. */
enum { OBJECT = SITE_FILE };
enum { HAS_SOURCE_FILE };

/* A global variable by its name, and any other object by its address. NULL if there is none. */
static const char *name_object(struct profile *profile, const struct lock_row *lock)
{
    if (!lock->object_module)
        return lock->object_offset ? intern_format("0x%" PRIx64, lock->object_offset) : NULL;
    const struct code_frame *variable = profile_data_symbol(profile, SECTION_LOCKS, lock)->frames;
    return variable->is_nameless ? variable->location : variable->function;
}

static void add(struct fold *fold, struct profile *profile)
{
    threading_add_method(fold, profile);
    FOR_ROWS (lock, profile->record->locks) {
        const struct profile_region *region = &profile->regions.rows[lock->region];
        if (!region->selected)
            continue;
        const char *function = intern(lock->function);
        struct key key = site_key(function, profile_code_symbol(profile, SECTION_LOCKS, lock));
        key.number[HAS_SOURCE_FILE] = key.text[SITE_FILE] != NULL;
        key.text[OBJECT] = name_object(profile, lock);
        struct fold_row *row = fold_row(fold, profile, region->thread, key);
        fold_add(row, CALLS, lock->calls);
        fold_add(row, TIME, lock->wait_ns);
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"function"},
        {"caller"},
        {"location"},
        {"object"},
        {"calls"},
        {"wait_s", SECONDS},
        {"place", PLAIN, PRIVATE},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0) {
        const struct key *key = &row->key;
        const char *place = key->text[key->number[HAS_SOURCE_FILE] ? SITE_LOCATION : SITE_CALLER];
        SHEET_ADD(sheet, key, sum_of(row, TIME), text_value(key->text[SITE_FUNCTION]),
                  text_value(key->text[SITE_CALLER]), text_value(key->text[SITE_LOCATION]),
                  text_value(key->text[OBJECT]), total_value(row, CALLS),
                  seconds_value(sum_of(row, TIME)), text_value(place));
    }
    sheet_sort(sheet);
    threading_explain(sheet);
}

/* Waits on conditions, semaphores, barriers and joins are how threads rest, and no sign of
 * contention. */
static bool takes_a_lock(const char *function)
{
    static const char *const takers[] = {
        "pthread_mutex_lock",         "pthread_mutex_timedlock",
        "pthread_spin_lock",          "pthread_rwlock_rdlock",
        "pthread_rwlock_wrlock",      "pthread_rwlock_timedrdlock",
        "pthread_rwlock_timedwrlock", "omp_set_lock",
        "omp_set_nest_lock",          "omp_critical",
    };
    for (size_t i = 0; i < COUNT_OF(takers); i++)
        if (strcmp(function, takers[i]) == 0)
            return true;
    return false;
}

/* NULL if there is none. The rows are in order of their wait. */
static const struct row *most_contended(const struct table *locks)
{
    FOR_ROWS (row, locks->rows)
        if (takes_a_lock(table_text(locks, row, "function")))
            return row;
    return NULL;
}

static void find(const struct finder *finder)
{
    const struct table *locks = sheet_part(finder->sheet, &locks_view);
    const struct row *row = most_contended(locks);
    if (!row)
        return;
    /* The wait is summed over threads, and is taken to be spread evenly among them. */
    double wait = table_number(locks, row, "wait_s");
    double saving = wait / table_sum(sheet_part(finder->sheet, &placement_view), "threads");
    if (saving < finder_threshold(finder))
        return;
    const char *object = table_text(locks, row, "object");
    const char *evidence = intern_format("Threads are blocked for %s in %s%s, at %s.",
                                         format_duration(wait), table_text(locks, row, "function"),
                                         object ? intern_format(" on %s", object) : "",
                                         table_text(locks, row, "place"));
    finder_add(finder, (struct finding){.kind = "locks",
                                        .saving = saving,
                                        .evidence = evidence,
                                        .fix = "Holding it for less time, or splitting it,"});
}

static const struct page_column page_columns[] = {
    {"function", "Call"},
    {"caller", "From"},
    {"location", "At"},
    {"object", "Object"},
    {"calls", "Blocked calls"},
    {"wait_s", "Wait", BAR_OF_WAIT},
    {0},
};

const struct view locks_view = {
    .name = "locks",
    .help = "time blocked, by call site and object",
    .options = TAKES_PER_THREAD,
    .sections = {.locks = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .findings = {.find = find, .needs = VIEW_CHOICES({&locks_view}, {&placement_view})},
    .page = PAGE_PARTS({.name = "locks",
                        .scopes = OF_ANY,
                        .rows_max = USUAL_PAGE_ROWS,
                        .section = "Threads",
                        .title = "Locks",
                        .columns = page_columns,
                        .if_empty = "No thread was blocked."}),
};
