#include "reports/views/view.h"

enum { CALLS, TIME, TEAM, WAIT, GAIN, THREADS, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    FOR_ROWS (construct, profile->record->parallel) {
        if (!profile->regions.rows[construct->region].selected)
            continue;
        const struct symbol *symbol = profile_code_symbol(profile, SECTION_PARALLEL, construct);
        struct key key = site_key(NULL, symbol);
        /* An outlined function starts on its directive's line, and is named after its parent. */
        if (construct->address_kind == ADDRESS_EXACT) {
            const struct code_frame *outlined = &symbol->frames[symbol->depth - 1];
            const char *mark = strstr(outlined->function, " [OpenMP]");
            key =
                (struct key){.text = {NULL,
                                      mark ? intern_format("%.*s", (int)(mark - outlined->function),
                                                           outlined->function)
                                           : outlined->function,
                                      outlined->location, outlined->file}};
        }
        struct fold_row *row = fold_row(fold, profile, NULL, key);
        fold_add(row, CALLS, construct->calls);
        fold_add(row, TIME, construct->time_ns);
        fold_add(row, TEAM, construct->team_ns);
        fold_add(row, WAIT, SMALLER(construct->wait_ns, construct->team_ns));
        fold_add(row, GAIN, construct->gain_ns);
        fold_add(row, THREADS, difference(construct->threads, row->statistics[THREADS].this_rank));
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
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, GAIN), text_value(row->key.text[SITE_CALLER]),
                  text_value(row->key.text[SITE_LOCATION]), total_value(row, CALLS),
                  integer_value(row->statistics[THREADS].max), seconds_value(mean_of(row, TIME)),
                  seconds_value(sum_of(row, TEAM) - sum_of(row, WAIT)),
                  seconds_value(sum_of(row, WAIT)), seconds_value(mean_of(row, GAIN)));
    sheet_sort(sheet);
    if (!sheet->table->rows.count)
        notes_add(&sheet->table->notes, "No OpenMP parallel construct ran while collecting.");
}

const struct view openmp_view = {
    "openmp",   "work, barrier wait and potential gain of each parallel construct",
    0,          {.parallel = true},
    STATISTICS, add,
    finish,
};
