#include "reports/views/all_views.h"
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

static void finish(struct sheet *sheet)
{
    static const char *const endings[] = {[ENDED_EXIT] = "exit",
                                          [ENDED_SIGNAL] = "signal",
                                          [ENDED_ABORT] = "abort",
                                          [ENDED_KILLED] = "killed",
                                          [ENDED_EXEC] = "exec"};
    fold_rows positions = fold_rows_of(sheet->fold, KIND_POSITION);
    unsigned unless_messages = NOT_IN_TEXT;
    FOR_ROWS (position, positions)
        if (positions_message(&(*position)->key).direction)
            unless_messages = 0;
    const struct column columns[] = {
        {"rank"},
        {"program"},
        {"host"},
        {"cpus"},
        {"useful_s", SECONDS},
        {"mpi_s", SECONDS},
        {"mpi_init_s", SECONDS, NOT_IN_TEXT},
        {"mpi_io_s", SECONDS, NOT_IN_TEXT},
        {"peak_rss_bytes", BYTES},
        {"bytes_read", BYTES, NOT_IN_TEXT},
        {"bytes_written", BYTES, NOT_IN_TEXT},
        {"ended"},
        {"in_call", PLAIN, positions.count ? 0 : NOT_IN_TEXT},
        {"caller", PLAIN, NOT_IN_TEXT},
        {"location", PLAIN, NOT_IN_TEXT},
        {"region", PLAIN, NOT_IN_TEXT},
        {"duration_s", SECONDS, NOT_IN_TEXT},
        {"direction", PLAIN, NOT_IN_TEXT},
        {"peer", PLAIN, unless_messages},
        {"tag", PLAIN, unless_messages},
    };
    SHEET_BEGIN(sheet, columns);
    size_t next = 0;
    FOR_FOLD (row, sheet->fold, KIND_RANK) {
        const struct key *key = &row->key;
        bool known = !sum_of(row, MPI_UNKNOWN), has_io = sum_of(row, HAS_IO) > 0;
        double useful = sum_of(row, COLLECTED) - sum_of(row, MPI);
        const struct fold_row *position = NULL;
        if (next < positions.count && positions.rows[next]->key.rank == key->rank)
            position = positions.rows[next++];
        struct key place = position ? position->key : (struct key){0};
        struct awaited_message message = positions_message(&place);
        SHEET_ADD(
            sheet, key, useful, integer_value(key->rank), text_value(key->text[PROGRAM]),
            text_value(key->text[HOST]), text_value(key->text[CPUS]),
            value_if(known, seconds_value(useful)),
            value_if(known, seconds_value(sum_of(row, MPI))),
            value_if(sum_of(row, MPI_INIT), seconds_value(sum_of(row, MPI_INIT))),
            value_if(known, seconds_value(sum_of(row, MPI_IO))),
            value_if(sum_of(row, PEAK_RSS), total_value(row, PEAK_RSS)),
            value_if(has_io, total_value(row, READ)), value_if(has_io, total_value(row, WRITTEN)),
            text_value(endings[row->statistics[ENDED].max]), text_value(place.text[SITE_FUNCTION]),
            text_value(place.text[SITE_CALLER]), text_value(place.text[SITE_LOCATION]),
            text_value(place.text[POSITION_REGION]),
            value_if(position, seconds_value((double)place.number[POSITION_DURATION])),
            positions_direction_value(message.direction), positions_peer_or_tag_value(message.peer),
            positions_peer_or_tag_value(message.tag));
    }
    free(positions.rows);
    positions_add_notes(sheet);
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
