#include "reports/views/view.h"

const struct view *const views[] = {
    &summary_view,
    &ranks_view,
    &regions_view,
    &imbalance_view,
    &mpi_view,
    &matrix_view,
    &counters_view,
    &hotspots_view,
    &callgraph_view,
    &waits_view,
    &findings_view,
    &metrics_view,
    &openmp_view,
    &locks_view,
    &concurrency_view,
    &placement_view,
    &hosts_view,
    &status_view,
    NULL,
};

void sheet_begin(struct sheet *sheet, const struct column *columns, size_t count)
{
    static const struct column leading[] = {{"rank"}, {"thread"}, {"thread_name"}};
    bool has_rank = strcmp(columns[0].name, "rank") == 0;
    sheet->leading_columns = sheet->query->per_thread ? 3 : sheet->query->per_rank && !has_rank;
    sheet->columns = columns;
    sheet->column_count = count;
    for (size_t i = 0; i < sheet->leading_columns; i++)
        ARRAY_PUSH(sheet->table->columns, leading[i]);
    for (size_t i = 0; i < count; i++)
        if (!(columns[i].flags & OMITTED))
            ARRAY_PUSH(sheet->table->columns, columns[i]);
}

struct row *sheet_add(struct sheet *sheet, const struct key *key, double weight,
                      const struct value *values)
{
    struct table *table = sheet->table;
    struct value leading[] = {integer_value(key->rank), integer_value(key->thread),
                              text_value(key->thread_name)};
    struct value *kept = xmalloc(table->columns.count * sizeof *kept);
    size_t count = sheet->leading_columns;
    memcpy(kept, leading, count * sizeof *kept);
    for (size_t i = 0; i < sheet->column_count; i++)
        if (!(sheet->columns[i].flags & OMITTED))
            kept[count++] = values[i];
    ARRAY_PUSH(table->rows, (struct row){kept, weight, 0});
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
    if (x->rank != y->rank || x->thread != y->thread)
        return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->thread, y->thread);
    return x->row.weight != y->row.weight ? COMPARE(y->row.weight, x->row.weight)
                                          : COMPARE(x->position, y->position);
}

void sheet_sort(struct sheet *sheet)
{
    ARRAY_OF(struct placed_row) placed = {0};
    FOR_ROWS (row, sheet->table->rows)
        ARRAY_PUSH(placed,
                   (struct placed_row){*row, sheet->leading_columns ? row->values[0].integer : 0,
                                       sheet->leading_columns > 1 ? row->values[1].integer : 0,
                                       placed.count});
    ARRAY_SORT(placed, by_weight);
    for (size_t i = 0; i < placed.count; i++)
        sheet->table->rows.rows[i] = placed.rows[i].row;
    free(placed.rows);
}

uint64_t sheet_ranks_able(const struct sheet *sheet, const struct fold_row *row)
{
    uint64_t ranks = 0;
    for (int bit = 0; bit < PROGRAM_BITS; bit++)
        ranks += row->programs >> bit & 1 ? sheet->coverage->ranks_of_program[bit] : 0;
    return sheet->query->per_rank ? 1 : ranks;
}

/* What a system header has inlined, such as std::mutex::lock, is not the user's. */
struct key site_key(const char *function, const struct symbol *symbol)
{
    const struct code_frame *frame = symbol->frames;
    while (frame + 1 < symbol->frames + symbol->depth && frame->file &&
           (strstr(frame->file, "/c++/") || starts_with(frame->file, "/usr/include/")))
        frame++;
    return (struct key){.text = {function, frame->function, frame->location, frame->file}};
}
