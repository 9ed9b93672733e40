#include "reports/views/all_views.h"
#include "reports/views/position_notes.h"
#include "reports/views/positions.h"

enum {
    COLLECTED,
    MPI,
    MPI_UNKNOWN,
    MPI_INIT,
    MPI_IO,
    PEAK_RSS,
    HAS_IO,
    READ,
    WRITTEN,
    ENDED,
    STATISTICS
};
enum { KIND_RANK = KIND_POSITION + 1 };
enum { PROGRAM, HOST, CPUS };

static void add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    struct fold_row *row = fold_shared_row(
        fold, (struct key){.kind = KIND_RANK,
                           .text = {intern_known(process->program), intern_known(process->host),
                                    intern_known(process->cpus)},
                           .rank = process->rank});
    fold_add(row, COLLECTED, profile->collected_ns);
    fold_add(row, MPI, profile->mpi_ns);
    fold_count_if(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    fold_add(row, MPI_INIT, process->mpi_init_ns);
    fold_add(row, MPI_IO, profile_mpi_io_ns(profile));
    fold_add(row, PEAK_RSS, process->peak_rss_bytes);
    fold_count_if(row, HAS_IO, process->flags & PROCESS_HAS_IO);
    fold_add(row, READ, process->bytes_read);
    fold_add(row, WRITTEN, process->bytes_written);
    fold_add(row, ENDED, process->ended);
    positions_add(fold, profile);
}

enum {
    COLUMN_RANK,
    COLUMN_PROGRAM,
    COLUMN_HOST,
    COLUMN_CPUS,
    COLUMN_USEFUL,
    COLUMN_MPI,
    COLUMN_MPI_INIT,
    COLUMN_MPI_IO,
    COLUMN_PEAK_RSS,
    COLUMN_READ,
    COLUMN_WRITTEN,
    COLUMN_ENDED,
    COLUMN_IN_CALL,
    COLUMN_CALLER,
    COLUMN_LOCATION,
    COLUMN_REGION,
    COLUMN_DURATION,
    COLUMN_DIRECTION,
    COLUMN_PEER,
    COLUMN_TAG,
    COLUMNS
};

static double useful_ns(const struct fold_row *rank)
{
    return sum_of(rank, COLLECTED) - sum_of(rank, MPI);
}

static void set_identity(struct value values[COLUMNS], const struct key *rank)
{
    values[COLUMN_RANK] = integer_value(rank->rank);
    values[COLUMN_PROGRAM] = text_value(rank->text[PROGRAM]);
    values[COLUMN_HOST] = text_value(rank->text[HOST]);
    values[COLUMN_CPUS] = text_value(rank->text[CPUS]);
}

static void set_times(struct value values[COLUMNS], const struct fold_row *rank)
{
    bool is_mpi_measured = sum_of(rank, MPI_UNKNOWN) == 0;
    if (is_mpi_measured) {
        values[COLUMN_USEFUL] = seconds_value(useful_ns(rank));
        values[COLUMN_MPI] = seconds_value(sum_of(rank, MPI));
        values[COLUMN_MPI_IO] = seconds_value(sum_of(rank, MPI_IO));
    }
    if (sum_of(rank, MPI_INIT) > 0)
        values[COLUMN_MPI_INIT] = seconds_value(sum_of(rank, MPI_INIT));
}

static void set_memory_and_io(struct value values[COLUMNS], const struct fold_row *rank)
{
    if (sum_of(rank, PEAK_RSS) > 0)
        values[COLUMN_PEAK_RSS] = total_value(rank, PEAK_RSS);
    if (sum_of(rank, HAS_IO) > 0) {
        values[COLUMN_READ] = total_value(rank, READ);
        values[COLUMN_WRITTEN] = total_value(rank, WRITTEN);
    }
}

static void set_ending(struct value values[COLUMNS], const struct fold_row *rank)
{
    static const char *const endings[] = {[ENDED_EXIT] = "exit",
                                          [ENDED_SIGNAL] = "signal",
                                          [ENDED_ABORT] = "abort",
                                          [ENDED_KILLED] = "killed",
                                          [ENDED_EXEC] = "exec"};
    values[COLUMN_ENDED] = text_value(endings[rank->statistics[ENDED].max]);
}

static void set_position(struct value values[COLUMNS], const struct key *position)
{
    struct awaited_message message = positions_message(position);
    values[COLUMN_IN_CALL] = text_value(position->text[SITE_FUNCTION]);
    values[COLUMN_CALLER] = text_value(position->text[SITE_CALLER]);
    values[COLUMN_LOCATION] = text_value(position->text[SITE_LOCATION]);
    values[COLUMN_REGION] = text_value(position->text[POSITION_REGION]);
    values[COLUMN_DURATION] = seconds_value((double)position->number[POSITION_DURATION]);
    values[COLUMN_DIRECTION] = positions_direction_value(message.direction);
    values[COLUMN_PEER] = positions_peer_or_tag_value(message.peer);
    values[COLUMN_TAG] = positions_peer_or_tag_value(message.tag);
}

/* Only unfinished ranks have a position. Both kinds of row come in the order of their ranks, so
 * they are walked side by side. */
static void add_rows(struct sheet *sheet, fold_rows positions)
{
    size_t next = 0;
    FOR_FOLD (rank, sheet->fold, KIND_RANK) {
        struct value values[COLUMNS] = {0}; /* null unless set */
        set_identity(values, &rank->key);
        set_times(values, rank);
        set_memory_and_io(values, rank);
        set_ending(values, rank);
        if (next < positions.count && positions.rows[next]->key.rank == rank->key.rank)
            set_position(values, &positions.rows[next++]->key);
        sheet_add(sheet, &rank->key, useful_ns(rank), values);
    }
}

static bool any_awaits_message(fold_rows positions)
{
    FOR_ROWS (position, positions)
        if (positions_message(&(*position)->key).direction)
            return true;
    return false;
}

static void finish(struct sheet *sheet)
{
    fold_rows positions = fold_rows_of(sheet->fold, KIND_POSITION);
    unsigned unless_positions = positions.count ? 0 : NOT_IN_TEXT;
    unsigned unless_messages = any_awaits_message(positions) ? 0 : NOT_IN_TEXT;
    const struct column columns[COLUMNS] = {
        [COLUMN_RANK] = {"rank"},
        [COLUMN_PROGRAM] = {"program"},
        [COLUMN_HOST] = {"host"},
        [COLUMN_CPUS] = {"cpus"},
        [COLUMN_USEFUL] = {"useful_s", SECONDS},
        [COLUMN_MPI] = {"mpi_s", SECONDS},
        [COLUMN_MPI_INIT] = {"mpi_init_s", SECONDS, NOT_IN_TEXT},
        [COLUMN_MPI_IO] = {"mpi_io_s", SECONDS, NOT_IN_TEXT},
        [COLUMN_PEAK_RSS] = {"peak_rss_bytes", BYTES},
        [COLUMN_READ] = {"bytes_read", BYTES, NOT_IN_TEXT},
        [COLUMN_WRITTEN] = {"bytes_written", BYTES, NOT_IN_TEXT},
        [COLUMN_ENDED] = {"ended"},
        [COLUMN_IN_CALL] = {"in_call", PLAIN, unless_positions},
        [COLUMN_CALLER] = {"caller", PLAIN, NOT_IN_TEXT},
        [COLUMN_LOCATION] = {"location", PLAIN, NOT_IN_TEXT},
        [COLUMN_REGION] = {"region", PLAIN, NOT_IN_TEXT},
        [COLUMN_DURATION] = {"duration_s", SECONDS, NOT_IN_TEXT},
        [COLUMN_DIRECTION] = {"direction", PLAIN, NOT_IN_TEXT},
        [COLUMN_PEER] = {"peer", PLAIN, unless_messages},
        [COLUMN_TAG] = {"tag", PLAIN, unless_messages},
    };
    SHEET_BEGIN(sheet, columns);
    add_rows(sheet, positions);
    free(positions.rows);
    position_notes_add(sheet);
}

const struct view ranks_view = {
    .name = "ranks",
    .help = "each rank's host, time, memory and state",
    .options = NOT_ON_PAGE,
    .sections = {.positions = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
};

static uint64_t bin_of(const struct sheet *sheet, const struct row *row)
{
    return table_value(sheet->table, row, "rank").integer / query_ranks_in_bin(sheet->query);
}

/* For the page: of each bin of ranks, those that work least and most. */
static void finish_extremes(struct sheet *sheet)
{
    finish(sheet);
    struct table *table = sheet->table;
    size_t kept = 0;
    for (size_t first = 0, end; first < table->rows.count; first = end) {
        struct row *rows = table->rows.rows;
        size_t least = first, most = first;
        uint64_t bin = bin_of(sheet, &rows[first]);
        for (end = first; end < table->rows.count && bin_of(sheet, &rows[end]) == bin; end++) {
            if (rows[end].weight < rows[least].weight)
                least = end;
            if (rows[end].weight > rows[most].weight)
                most = end;
        }
        for (size_t i = first; i < end; i++)
            if (i == least || i == most)
                rows[kept++] = rows[i];
            else
                free(rows[i].values);
    }
    table->rows_left_out = table->rows.count - kept;
    table->rows.count = kept;
}

const struct view rank_extremes_view = {
    .name = "rank extremes",
    .options = NOT_A_COMMAND,
    .sections = {.positions = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish_extremes,
    .page = PAGE_PARTS({.name = "ranks", .scopes = OF_JOB | OF_REGION}),
};
