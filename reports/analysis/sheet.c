#include "reports/analysis/sheet.h"

#include "reports/base/status.h"

/* These come before a view's own columns, as far as the query splits the rows by them. */
enum { RANK, THREAD, THREAD_NAME, LEADING_COLUMNS };

static size_t count_leading_columns(const struct query *query, const struct column *first_own)
{
    if (query->per_thread)
        return LEADING_COLUMNS;
    bool has_own_rank = strcmp(first_own->name, "rank") == 0;
    return query->per_rank && !has_own_rank ? 1 : 0;
}

void sheet_begin(struct sheet *sheet, const struct column *columns, size_t count)
{
    static const char *const leading[] = {
        [RANK] = "rank", [THREAD] = "thread", [THREAD_NAME] = "thread_name"};
    sheet->leading_columns = count_leading_columns(sheet->query, columns);
    sheet->columns = columns;
    sheet->column_count = count;
    for (size_t i = 0; i < LEADING_COLUMNS; i++)
        table_add_column(sheet->table, (struct column){leading[i], PLAIN,
                                                       i < sheet->leading_columns ? 0 : OMITTED});
    for (size_t i = 0; i < count; i++)
        table_add_column(sheet->table, columns[i]);
}

struct row *sheet_add(struct sheet *sheet, const struct key *key, double weight,
                      const struct value *values)
{
    struct table *table = sheet->table;
    struct value leading[] = {[RANK] = integer_value(key->rank),
                              [THREAD] = integer_value(key->thread),
                              [THREAD_NAME] = text_value(key->thread_name)};
    struct value *kept =
        xmalloc((table->columns.count + table->private_columns.count) * sizeof *kept);
    memcpy(kept, leading, sheet->leading_columns * sizeof *kept);
    size_t next_printed = sheet->leading_columns, next_private = table->columns.count;
    for (size_t i = 0; i < sheet->column_count; i++) {
        unsigned flags = sheet->columns[i].flags;
        if (!(flags & (OMITTED | PRIVATE)))
            kept[next_printed++] = values[i];
        else if (!(flags & OMITTED))
            kept[next_private++] = values[i];
    }
    ARRAY_PUSH(table->rows, (struct row){.values = kept, .weight = weight});
    return &table->rows.rows[table->rows.count - 1];
}

struct placed_row {
    struct row row;
    uint64_t rank, thread;
    size_t position;
};

static int by_weight(const void *a, const void *b)
{
    const struct placed_row *x = a, *y = b;
    if (x->rank != y->rank)
        return COMPARE(x->rank, y->rank);
    if (x->thread != y->thread)
        return COMPARE(x->thread, y->thread);
    if (x->row.weight != y->row.weight)
        return COMPARE(y->row.weight, x->row.weight);
    return COMPARE(x->position, y->position);
}

static uint64_t leading_number(const struct sheet *sheet, const struct row *row, size_t column)
{
    return column < sheet->leading_columns ? row->values[column].integer : 0;
}

void sheet_sort(struct sheet *sheet)
{
    ARRAY_OF(struct placed_row) placed = {0};
    FOR_ROWS (row, sheet->table->rows)
        ARRAY_PUSH(placed, (struct placed_row){.row = *row,
                                               .rank = leading_number(sheet, row, RANK),
                                               .thread = leading_number(sheet, row, THREAD),
                                               .position = placed.count});
    ARRAY_SORT(placed, by_weight);
    for (size_t i = 0; i < placed.count; i++)
        sheet->table->rows.rows[i] = placed.rows[i].row;
    free(placed.rows);
}

const struct table *sheet_part_by(const struct sheet *sheet, const struct view *view, int by)
{
    FOR_ROWS (part, sheet->parts)
        if (part->choice.view == view && part->choice.by == by)
            return part->table;
    fail_by_own_fault("a view reads a table that it has not named among its parts");
}

const struct table *sheet_part(const struct sheet *sheet, const struct view *view)
{
    return sheet_part_by(sheet, view, BY_FUNCTION);
}

uint64_t sheet_ranks_able(const struct sheet *sheet, const struct fold_row *row)
{
    if (sheet->query->per_rank)
        return 1;
    uint64_t ranks = 0;
    for (int bit = 0; bit < PROGRAM_BITS; bit++)
        if (row->programs & UINT64_C(1) << bit)
            ranks += sheet->coverage->ranks_of_program[bit];
    return ranks;
}
