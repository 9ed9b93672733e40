#include "reports/symbols/function_names.h"
#include "reports/views/all_views.h"

enum { CALLS, TIME, TEAM, WAIT, GAIN, THREADS, STATISTICS };

/* A construct is known either by the call that starts it, or by its outlined function, which starts
 * on the directive's line and is named after its parent. */
static struct key key_of(struct profile *profile, const struct parallel_row *construct)
{
    const struct symbol *symbol = profile_code_symbol(profile, SECTION_PARALLEL, construct);
    if (construct->address_kind != ADDRESS_EXACT)
        return site_key(NULL, symbol);
    const struct code_frame *outlined = &symbol->frames[symbol->depth - 1];
    return (struct key){.text = {[SITE_CALLER] = function_name_unmarked(outlined->function),
                                 [SITE_LOCATION] = outlined->location,
                                 [SITE_FILE] = outlined->file}};
}

static void add(struct fold *fold, struct profile *profile)
{
    FOR_ROWS (construct, profile->record->parallel) {
        if (!profile->regions.rows[construct->region].selected)
            continue;
        struct fold_row *row = fold_row(fold, profile, NULL, key_of(profile, construct));
        fold_add(row, CALLS, construct->calls);
        fold_add(row, TIME, construct->time_ns);
        fold_add(row, TEAM, construct->team_ns);
        fold_add(row, WAIT, SMALLER(construct->wait_ns, construct->team_ns));
        fold_add(row, GAIN, construct->gain_ns);
        fold_raise(row, THREADS, construct->threads);
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"caller"},
        {"location"},
        {"calls"},
        {"threads_max", PLAIN, NOT_IN_TEXT},
        {"time_mean_s", SECONDS},
        {"work_s", SECONDS},
        {"wait_s", SECONDS},
        {"gain_mean_s", SECONDS},
        {"place", PLAIN, PRIVATE},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, GAIN), text_value(row->key.text[SITE_CALLER]),
                  text_value(row->key.text[SITE_LOCATION]), total_value(row, CALLS),
                  integer_value(row->statistics[THREADS].max), seconds_value(mean_of(row, TIME)),
                  seconds_value(sum_of(row, TEAM) - sum_of(row, WAIT)),
                  seconds_value(sum_of(row, WAIT)), seconds_value(mean_of(row, GAIN)),
                  text_value(site_place(&row->key)));
    sheet_sort(sheet);
    if (!sheet->table->rows.count)
        notes_add(&sheet->table->notes, "No OpenMP parallel construct ran while collecting.");
}

static void find_barrier_waits(const struct finder *finder)
{
    const struct table *openmp = sheet_part(finder->sheet, &openmp_view);
    double saving = table_sum(openmp, "gain_mean_s");
    if (saving < ROUGH_MARGIN * finder_threshold(finder))
        return;
    const char *evidence =
        intern_format("OpenMP threads wait %s at barriers, most in the parallel construct at %s.",
                      format_duration(table_sum(openmp, "wait_s")),
                      table_text(openmp, openmp->rows.rows, "place"));
    finder_add(finder, (struct finding){.kind = "openmp",
                                        .saving = saving,
                                        .evidence = evidence,
                                        .fix = "Even work, as with schedule(dynamic),"});
}

static void find_serial_code(const struct finder *finder)
{
    const struct table *summary = sheet_part(finder->sheet, &summary_view);
    double threads = table_first_number(summary, "threads_max");
    double serial = table_first_number(summary, "serial_mean_s");
    double saving = threads > 1 ? serial * (1 - 1 / threads) : 0;
    if (saving < ROUGH_MARGIN * finder_threshold(finder))
        return;
    const char *evidence =
        intern_format("One thread of %.0f works alone for %s, outside parallel constructs.",
                      threads, format_duration(serial));
    finder_add(finder, (struct finding){.kind = "openmp",
                                        .saving = saving,
                                        .evidence = evidence,
                                        .fix = "Making that code parallel"});
}

static void find(const struct finder *finder)
{
    find_barrier_waits(finder);
    find_serial_code(finder);
}

static const struct page_column page_columns[] = {
    {"caller", "From"},
    {"location", "At"},
    {"calls", "Calls"},
    {"work_s", "Work"},
    {"wait_s", "Barrier wait", BAR_OF_WAIT},
    {"gain_mean_s", "Possible gain"},
    {0},
};

const struct view openmp_view = {
    .name = "openmp",
    .help = "work, barrier wait and potential gain of each parallel construct",
    .sections = {.parallel = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .findings = {.find = find, .needs = VIEW_CHOICES({&openmp_view})},
    .page = PAGE_PARTS({.name = "openmp",
                        .scopes = OF_ANY,
                        .rows_max = USUAL_PAGE_ROWS,
                        .section = "Threads",
                        .title = "OpenMP parallel constructs",
                        .columns = page_columns}),
};
