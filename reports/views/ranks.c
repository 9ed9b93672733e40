#include "reports/views/view.h"

enum { COLLECTED, MPI, MPI_UNKNOWN, MPI_INIT, PEAK_RSS, ENDED, STATISTICS };
enum { PROGRAM, HOST, CPUS, IN_CALL };

/* The main thread's call if it is in one, or else any thread's. */
static const char *call_in_progress(const struct record *record)
{
    const char *call = NULL;
    FOR_ROWS (thread, record->threads)
        if (*thread->in_call && (!call || thread->is_main))
            call = thread->in_call;
    return intern(call);
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    struct fold_row *row = fold_shared_row(
        fold, (struct key){.text = {intern_known(process->program), intern_known(process->host),
                                    intern_known(process->cpus), call_in_progress(profile->record)},
                           .rank = process->rank});
    fold_add(row, COLLECTED, profile->collected_ns);
    fold_add(row, MPI, profile->mpi_ns);
    fold_add(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    fold_add(row, MPI_INIT, process->mpi_init_ns);
    fold_add(row, PEAK_RSS, process->peak_rss_bytes);
    fold_add(row, ENDED, process->ended);
}

static void finish(struct sheet *sheet)
{
    static const char *const endings[] = {
        [ENDED_EXIT] = "exit", [ENDED_SIGNAL] = "signal", [ENDED_ABORT] = "abort"};
    bool any_in_call = false;
    FOR_FOLD (row, sheet->fold, 0)
        any_in_call |= row->key.text[IN_CALL] != NULL;
    const struct column columns[] = {
        {"rank"},
        {"program"},
        {"host"},
        {"cpus"},
        {"useful_s", SECONDS},
        {"mpi_s", SECONDS},
        {"mpi_init_s", SECONDS, NOT_IN_TEXT},
        {"peak_rss_bytes", BYTES},
        {"ended"},
        {"in_call", PLAIN, any_in_call ? 0 : NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0) {
        const struct key *key = &row->key;
        bool known = !sum_of(row, MPI_UNKNOWN);
        double useful = sum_of(row, COLLECTED) - sum_of(row, MPI);
        SHEET_ADD(sheet, key, useful, integer_value(key->rank), text_value(key->text[PROGRAM]),
                  text_value(key->text[HOST]), text_value(key->text[CPUS]),
                  value_if(known, seconds_value(useful)),
                  value_if(known, seconds_value(sum_of(row, MPI))),
                  value_if(sum_of(row, MPI_INIT), seconds_value(sum_of(row, MPI_INIT))),
                  value_if(sum_of(row, PEAK_RSS), total_value(row, PEAK_RSS)),
                  text_value(endings[row->statistics[ENDED].max]), text_value(key->text[IN_CALL]));
    }
}

const struct view ranks_view = {
    "ranks", "each rank's host, time, memory and state", 0, 0, STATISTICS, add, finish,
};
