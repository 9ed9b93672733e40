/* A view is a fold over rank records that yields a table. */
#ifndef HPCPROF_REPORTS_VIEW_H
#define HPCPROF_REPORTS_VIEW_H

#include "reports/fold/fold.h"
#include "reports/table.h"

enum { PROGRAM_BITS = 64 };

/* What is known of the selection as a whole once every rank has been added. */
struct coverage {
    uint64_t ranks, ranks_expected;
    bool complete;
    uint64_t ranks_of_program[PROGRAM_BITS];
};

/* A table while its view fills it in. */
struct sheet {
    const struct query *query;
    const struct coverage *coverage;
    const struct fold *fold;
    struct table *table;
    bool is_shown_alone;    /* rather than as a part of the summary */
    size_t leading_columns; /* rank and thread, where the query asks for them */
    const struct column *columns;
    size_t column_count;
};

enum view_option {
    TAKES_PER_THREAD = 1 << 0,
    TAKES_BY_SITE = 1 << BY_SITE,
    TAKES_BY_SIZE = 1 << BY_SIZE,
    TAKES_BY_LINE = 1 << BY_LINE,
    TAKES_CALLERS = 1 << BY_CALLER,
};

struct view {
    const char *name, *help;
    unsigned options;
    uint32_t sections; /* beyond PROFILE_SECTIONS */
    size_t statistic_count;
    void (*add)(struct fold *fold, struct profile *profile);
    void (*finish)(struct sheet *sheet);
};

extern const struct view summary_view, ranks_view, regions_view, imbalance_view, mpi_view,
    matrix_view, counters_view, hotspots_view, callgraph_view;

/* It has no rows: its notes go with every other view. */
extern const struct view notes_view;

/* Those that users can name; ends with NULL. */
extern const struct view *const views[];

/* The columns must stay valid until the last row is added. */
void sheet_begin(struct sheet *sheet, const struct column *columns, size_t count);

/* Takes a value for every column, omitted ones too. The result is valid until the next row. */
struct row *sheet_add(struct sheet *sheet, const struct key *key, double weight,
                      const struct value *values);

/* Puts the heaviest rows first, within each rank and thread; ties stay as they are. */
void sheet_sort(struct sheet *sheet);

/* How many ranks could have had the row: all those of the programs that do. */
uint64_t sheet_ranks_able(const struct sheet *sheet, const struct fold_row *row);

#define SHEET_BEGIN(sheet, columns) sheet_begin(sheet, columns, COUNT_OF(columns))
#define SHEET_ADD(sheet, key, weight, ...) \
    sheet_add(sheet, key, weight, (struct value[]){__VA_ARGS__})

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared */
/* Walks the fold's rows of one kind; the loop must run to its end. */
#define FOR_FOLD(row, fold, kind)                                        \
    for (fold_rows row##_all = fold_rows_of(fold, kind); row##_all.rows; \
         free(row##_all.rows), row##_all.rows = NULL)                    \
        for (struct fold_row **row##_at = row##_all.rows, *row;          \
             row##_at < row##_all.rows + row##_all.count && (row = *row##_at); row##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct value total_value(const struct fold_row *row, int statistic)
{
    return integer_value(row->statistics[statistic].sum);
}

#endif
