/* A view is a fold over rank records that yields a table. */
#ifndef HPCPROF_REPORTS_VIEW_H
#define HPCPROF_REPORTS_VIEW_H

#include "reports/fold/fold.h"
#include "reports/table.h"

enum { PROGRAM_BITS = 64, PARTS_MAX = 12 };

struct run;
struct view;

/* Of a rank that has not finished. */
/* The last two leave a rank's figures whole. */
enum fate {
    FATE_ABORTED,
    FATE_KILLED,
    FATE_RUNNING,
    FATE_KILLED_AFTERWARDS,
    FATE_LEFT_EARLY,
    FATES
};

/* What is known of the selection as a whole once every rank has been added. */
struct coverage {
    uint64_t ranks, ranks_expected;
    bool complete, is_repeated;
    uint64_t ranks_of_program[PROGRAM_BITS];
    const char *ranks_with_fate[FATES]; /* as in "Ranks 0-3"; NULL for none */
    struct run *run;
};

/* A table while its view fills it in. */
struct sheet {
    const struct query *query;
    const struct coverage *coverage;
    const struct fold *fold;
    struct table *table;
    const struct table *parts[PARTS_MAX]; /* NULL where the query does not allow them */
    /* Makes another view's table for one rank alone; it lasts until the next. */
    const struct table *(*of_rank)(struct sheet *sheet, const struct view *view, uint64_t rank);
    struct table ranks_table;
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
    TAKES_WINDOW = 1 << 8,       /* --from and --to */
    COMPARES_RANKS = 1 << 9,     /* and so sees an incomplete run cut to a common end */
    SPLITS_FIRST_PART = 1 << 10, /* under --per-rank; other views then go without their parts */
    WHOLE_JOB_ONLY = 1 << 11,
    ALSO_BY_PROGRAM = 1 << 12, /* in a job of several executables, each adds rows of its own */
    TAKES_CHILDREN = 1 << 13,  /* `add` is also called for each of the rank's other processes */
};

struct view_choice {
    const struct view *view;
    int by;
    bool per_rank, per_thread;
};

struct view {
    const char *name, *help;
    unsigned options;
    struct section_set sections; /* beyond PROFILE_SECTIONS */
    size_t statistic_count;
    void (*add)(struct fold *fold, struct profile *profile);
    void (*finish)(struct sheet *sheet);
    const struct view_choice *parts; /* other views that it builds on; ends with a NULL view */
};

extern const struct view summary_view, ranks_view, regions_view, imbalance_view, mpi_view,
    matrix_view, counters_view, hotspots_view, callgraph_view, metrics_view, waits_view,
    openmp_view, locks_view, concurrency_view, placement_view, hosts_view, findings_view,
    status_view;

/* Parts of other views and of the page. */
extern const struct view rank_extremes_view, heat_view, topology_view, outcome_view;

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

/* The texts of a key that names a call site, whose rows are the same across ranks. */
enum { SITE_FUNCTION, SITE_CALLER, SITE_LOCATION, SITE_FILE };

struct key site_key(const char *function, const struct symbol *symbol);

static inline struct value total_value(const struct fold_row *row, int statistic)
{
    return integer_value(row->statistics[statistic].sum);
}

#endif
