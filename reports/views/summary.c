#include <inttypes.h>

#include "reports/views/view.h"

enum {
    ELAPSED,
    COLLECTED,
    PAUSED,
    MPI,
    USEFUL,
    MPI_UNKNOWN,
    PAUSES,
    RESUMES,
    STARTED,
    SAMPLED,
    SAMPLES,
    STATISTICS
};
enum { KIND_JOB, KIND_PROGRAM, KIND_FACT };
enum fact { RUN, COMMAND, JOB_ID, MPI_LIBRARY, CPU_MODEL, OPTIONS, HOST, FACTS };

static void add_times(struct fold_row *row, const struct profile *profile)
{
    const struct process_row *process = profile->process;
    uint64_t whole_ns = 0;
    FOR_ROWS (region, profile->record->regions)
        if (region->kind == REGION_ROOT && profile->record->threads.rows[region->thread].is_main)
            whole_ns = region->time_ns;
    fold_add(row, ELAPSED, process->elapsed_ns);
    fold_add(row, COLLECTED, profile->collected_ns);
    fold_add(row, PAUSED,
             process->flags & PROCESS_LEFT_OUT_TIME ? difference(process->elapsed_ns, whole_ns)
                                                    : 0);
    fold_add(row, MPI, profile->mpi_ns);
    fold_add(row, USEFUL, profile->collected_ns - profile->mpi_ns);
    fold_add(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    fold_add(row, PAUSES, process->pauses);
    fold_add(row, RESUMES, process->resumes);
    fold_add(row, SAMPLED, process->sampling != SAMPLING_OFF);
    FOR_ROWS (sample, profile->record->samples)
        fold_add(row, SAMPLES,
                 profile->regions.rows[sample->region].selected ? sample->samples : 0);
    fold_add(row, STARTED, process->run_started_ns);
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    add_times(fold_row(fold, profile, NULL, (struct key){KIND_JOB}), profile);
    add_times(fold_shared_row(fold, (struct key){KIND_PROGRAM, {intern(process->program)}}),
              profile);
    const char *facts[FACTS] = {process->run_name,    process->command,   process->job_id,
                                process->mpi_library, process->cpu_model, process->options,
                                process->host};
    for (uint64_t fact = 0; fact < FACTS; fact++)
        fold_row(fold, profile, NULL, (struct key){KIND_FACT, {intern_known(facts[fact])}, {fact}});
}

struct efficiencies {
    struct value load_balance, communication, parallel;
};

static struct efficiencies efficiencies_of(const struct fold_row *row)
{
    bool known = !sum_of(row, MPI_UNKNOWN);
    return (struct efficiencies){
        value_if(known, ratio_value(mean_of(row, USEFUL), max_of(row, USEFUL))),
        value_if(known, ratio_value(max_of(row, USEFUL), max_of(row, COLLECTED))),
        value_if(known, ratio_value(mean_of(row, USEFUL), max_of(row, COLLECTED))),
    };
}

/* Where ranks differ, the lowest one speaks for the job. */
struct facts {
    const struct fold_row *first[FACTS];
    uint64_t hosts;
};

static struct facts take_facts(const fold_rows *rows, size_t *next, uint64_t rank)
{
    struct facts facts = {{0}, 0};
    for (; *next < rows->count && rows->rows[*next]->key.rank == rank; ++*next) {
        const struct fold_row *row = rows->rows[*next], **first = &facts.first[row->key.number[0]];
        if (!*first || row->first_rank < (*first)->first_rank)
            *first = row;
        facts.hosts += row->key.number[0] == HOST;
    }
    return facts;
}

static struct value fact_value(const struct facts *facts, enum fact fact)
{
    return text_value(facts->first[fact] ? facts->first[fact]->key.text[0] : NULL);
}

static void note_programs(struct sheet *sheet)
{
    fold_rows programs = fold_rows_of(sheet->fold, KIND_PROGRAM);
    for (size_t i = 0; i < programs.count && programs.count > 1; i++) {
        const struct fold_row *row = programs.rows[i];
        struct efficiencies own = efficiencies_of(row);
        if (own.load_balance.type != VALUE_NULL)
            notes_add(&sheet->table->notes,
                      "Program %s (%" PRIu64
                      " rank%s): load balance %.2f, communication efficiency "
                      "%.2f, parallel efficiency %.2f.",
                      row->key.text[0], row->ranks, plural(row->ranks), own.load_balance.real,
                      own.communication.real, own.parallel.real);
    }
    free(programs.rows);
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"ranks", PLAIN, NOT_IN_TEXT},
        {"ranks_expected", PLAIN, NOT_IN_TEXT},
        {"complete", PLAIN, NOT_IN_TEXT},
        {"elapsed_max_s", SECONDS},
        {"collected_mean_s", SECONDS},
        {"paused_mean_s", SECONDS},
        {"mpi_mean_s", SECONDS},
        {"load_balance", RATIO, NOT_IN_TEXT},
        {"communication_efficiency", RATIO, NOT_IN_TEXT},
        {"parallel_efficiency", RATIO},
        {"collected_max_s", SECONDS, NOT_IN_TEXT},
        {"slowest_rank", PLAIN, NOT_IN_TEXT},
        {"samples", PLAIN, NOT_IN_TEXT},
        {"pauses", PLAIN, NOT_IN_TEXT},
        {"resumes", PLAIN, NOT_IN_TEXT},
        {"hosts", PLAIN, NOT_IN_TEXT},
        {"run", PLAIN, NOT_IN_TEXT},
        {"command", PLAIN, NOT_IN_TEXT},
        {"started", PLAIN, NOT_IN_TEXT},
        {"job_id", PLAIN, NOT_IN_TEXT},
        {"mpi_library", PLAIN, NOT_IN_TEXT},
        {"cpu_model", PLAIN, NOT_IN_TEXT},
        {"options", PLAIN, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    fold_rows fact_rows = fold_rows_of(sheet->fold, KIND_FACT);
    size_t next_fact = 0;
    FOR_FOLD (row, sheet->fold, KIND_JOB) {
        struct facts facts = take_facts(&fact_rows, &next_fact, row->key.rank);
        struct efficiencies job = efficiencies_of(row);
        struct value options = fact_value(&facts, OPTIONS);
        SHEET_ADD(
            sheet, &row->key, 0, integer_value(row->ranks),
            integer_value(sheet->coverage->ranks_expected),
            boolean_value(sheet->coverage->complete), seconds_value(max_of(row, ELAPSED)),
            seconds_value(mean_of(row, COLLECTED)), seconds_value(mean_of(row, PAUSED)),
            value_if(!sum_of(row, MPI_UNKNOWN), seconds_value(mean_of(row, MPI))), job.load_balance,
            job.communication, job.parallel, seconds_value(max_of(row, COLLECTED)),
            value_if(job.load_balance.type != VALUE_NULL,
                     integer_value(row->statistics[USEFUL].max_rank)),
            value_if(sum_of(row, SAMPLED), total_value(row, SAMPLES)), total_value(row, PAUSES),
            total_value(row, RESUMES), integer_value(facts.hosts), fact_value(&facts, RUN),
            fact_value(&facts, COMMAND), date_value(row->statistics[STARTED].max),
            fact_value(&facts, JOB_ID), fact_value(&facts, MPI_LIBRARY),
            fact_value(&facts, CPU_MODEL), options.type == VALUE_NULL ? text_value("") : options);
    }
    free(fact_rows.rows);
    note_programs(sheet);
}

const struct view summary_view = {
    "summary",  "where the time went, and the parallel efficiency",
    0,          SECTION_BIT(SECTION_SAMPLES),
    STATISTICS, add,
    finish,
};
