/* A table while its view fills it in, and all that the view may draw on. */
#ifndef HPCPROF_REPORTS_SHEET_H
#define HPCPROF_REPORTS_SHEET_H

#include "reports/analysis/coverage.h"
#include "reports/fold/keys.h"
#include "reports/table/table.h"

struct view;

/* A view, and how its rows are to be broken down. */
struct view_choice {
    const struct view *view;
    int by; /* an enum breakdown */
    bool per_rank, per_thread;
};

typedef ARRAY_OF(struct view_choice) view_choices;

/* The finished table of another view, on which this one builds. */
struct sheet_part {
    struct view_choice choice;
    const struct table *table;
};

typedef ARRAY_OF(struct sheet_part) sheet_parts;

struct sheet {
    const struct query *query;
    const struct coverage *coverage;
    const struct fold *fold;
    sheet_parts parts;
    struct table *table;

    /* Set by sheet_begin(). */
    size_t leading_columns; /* rank and thread, where the query asks for them */
    const struct column *columns;
    size_t column_count;
};

/* The columns must stay valid until the last row is added. */
void sheet_begin(struct sheet *sheet, const struct column *columns, size_t count);

/* Takes a value for every column, omitted ones too. `key` gives the row's rank and thread. The
 * result is valid until the next row. */
struct row *sheet_add(struct sheet *sheet, const struct key *key, double weight,
                      const struct value *values);

#define SHEET_BEGIN(sheet, columns) sheet_begin(sheet, columns, COUNT_OF(columns))
#define SHEET_ADD(sheet, key, weight, ...) \
    sheet_add(sheet, key, weight, (struct value[]){__VA_ARGS__})

/* Puts the heaviest rows first, within each rank and thread; ties stay as they are. */
void sheet_sort(struct sheet *sheet);

/* The table of a part that the view has named, with the default breakdown or with another. Asking
 * for one that it has not named aborts. */
const struct table *sheet_part(const struct sheet *sheet, const struct view *view);
const struct table *sheet_part_by(const struct sheet *sheet, const struct view *view, int by);

/* How many ranks could have had the row: all those of the programs that do. */
uint64_t sheet_ranks_able(const struct sheet *sheet, const struct fold_row *row);

static inline struct value total_value(const struct fold_row *row, int statistic)
{
    return integer_value(row->statistics[statistic].sum);
}

#endif
