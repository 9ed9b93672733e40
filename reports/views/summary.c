#include <inttypes.h>

#include "reports/views/all_views.h"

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
    STOPS,
    THREADS,
    IN_PARALLEL,
    TEAM_TIME,
    TEAM_WORK,
    HAS_IO,
    READ,
    WRITTEN,
    MPI_IO,
    PEAK_RSS,
    STATISTICS
};
enum { KIND_JOB, KIND_PROGRAM, KIND_FACT, KIND_ACTOR };
enum fact { RUN, COMMAND, JOB_ID, MPI_LIBRARY, CPU_MODEL, OPTIONS, HOST, FACTS };

static void add_switches(struct fold_row *row, const struct switch_row *actor)
{
    fold_add(row, PAUSES, actor->pauses);
    fold_add(row, RESUMES, actor->resumes);
    fold_add(row, STOPS, actor->stops);
}

/* In thread-nanoseconds: TEAM_TIME is what threads were given to do, and TEAM_WORK what they did.
 */
static void add_openmp(struct fold_row *row, const struct profile *profile)
{
    uint64_t threads = 1, in_parallel_ns = 0, team_ns = 0, wait_ns = 0, mpi_ns = 0;
    FOR_ROWS (construct, profile->record->parallel) {
        const struct profile_region *region = &profile->regions.rows[construct->region];
        if (!region->selected || !region->thread->is_main)
            continue;
        threads = LARGER(threads, construct->threads);
        in_parallel_ns += difference(construct->time_ns, construct->mpi_ns);
        team_ns += construct->team_ns;
        wait_ns += construct->wait_ns;
        mpi_ns += construct->mpi_ns;
    }
    uint64_t serial_ns = difference(profile->collected_ns - profile->mpi_ns, in_parallel_ns);
    fold_add(row, THREADS, threads);
    fold_add(row, IN_PARALLEL, in_parallel_ns);
    fold_add(row, TEAM_TIME, serial_ns + difference(team_ns, mpi_ns * threads));
    fold_add(row, TEAM_WORK, serial_ns + difference(team_ns, wait_ns + mpi_ns));
}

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
    fold_count_if(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    FOR_ROWS (actor, profile->record->switches)
        add_switches(row, actor);
    add_openmp(row, profile);
    bool is_whole = !query_has_window(profile->query) && !profile->query->region;
    fold_count_if(row, HAS_IO, is_whole && process->flags & PROCESS_HAS_IO);
    fold_add(row, READ, process->bytes_read);
    fold_add(row, WRITTEN, process->bytes_written);
    fold_add(row, MPI_IO, profile_mpi_io_ns(profile));
    fold_add(row, PEAK_RSS, process->peak_rss_bytes);
    fold_count_if(row, SAMPLED,
                  process->sampling != SAMPLING_OFF && !query_has_window(profile->query));
    FOR_ROWS (sample, profile->record->samples)
        if (profile->regions.rows[sample->region].selected)
            fold_add(row, SAMPLES, sample->samples);
    fold_add(row, STARTED, process->run_started_ns);
}

static void add(struct fold *fold, struct profile *profile)
{
    const struct process_row *process = profile->process;
    add_times(fold_row(fold, profile, NULL, (struct key){.kind = KIND_JOB}), profile);
    add_times(fold_shared_row(
                  fold, (struct key){.kind = KIND_PROGRAM, .text = {intern(process->program)}}),
              profile);
    FOR_ROWS (actor, profile->record->switches)
        add_switches(
            fold_shared_row(fold, (struct key){.kind = KIND_ACTOR, .text = {intern(actor->actor)}}),
            actor);
    const char *facts[FACTS] = {
        [RUN] = process->run_name,        [COMMAND] = process->command,
        [JOB_ID] = process->job_id,       [MPI_LIBRARY] = process->mpi_library,
        [CPU_MODEL] = process->cpu_model, [OPTIONS] = process->options,
        [HOST] = process->host,
    };
    for (uint64_t fact = 0; fact < FACTS; fact++)
        fold_row(
            fold, profile, NULL,
            (struct key){.kind = KIND_FACT, .text = {intern_known(facts[fact])}, .number = {fact}});
}

struct efficiencies {
    struct value load_balance, communication, parallel;
};

static struct efficiencies efficiencies_of(const struct fold_row *row)
{
    bool known = !sum_of(row, MPI_UNKNOWN);
    return (struct efficiencies){
        .load_balance = value_if(known, ratio_value(mean_of(row, USEFUL), max_of(row, USEFUL))),
        .communication = value_if(known, ratio_value(max_of(row, USEFUL), max_of(row, COLLECTED))),
        .parallel = value_if(known, ratio_value(mean_of(row, USEFUL), max_of(row, COLLECTED))),
    };
}

static struct value capped_ratio(double part, double whole)
{
    return ratio_value(SMALLER(part, whole), whole);
}

/* The hybrid efficiency is the parallel efficiency times OpenMP's, which has two factors. */
struct hybrid {
    struct value serial_s, efficiency, serial, balance, overall;
};

static struct hybrid hybrid_of(const struct fold_row *row, struct value parallel)
{
    if (!sum_of(row, IN_PARALLEL) || parallel.type == VALUE_NULL)
        return (struct hybrid){0};
    double available = mean_of(row, THREADS) * sum_of(row, USEFUL);
    struct value efficiency = capped_ratio(sum_of(row, TEAM_WORK), available);
    struct value serial =
        capped_ratio(LARGER(sum_of(row, TEAM_TIME), sum_of(row, TEAM_WORK)), available);
    return (struct hybrid){
        .serial_s = seconds_value(LARGER(mean_of(row, USEFUL) - mean_of(row, IN_PARALLEL), 0)),
        .efficiency = efficiency,
        .serial = serial,
        .balance = capped_ratio(number_of(efficiency), number_of(serial)),
        .overall = real_value(parallel.real * number_of(efficiency)),
    };
}

/* Waits are totals, and are estimated by comparing ranks. */
static bool can_use_waits(const struct query *query)
{
    return !query->per_rank && !query_has_window(query);
}

static void name_parts(const struct query *query, view_choices *parts)
{
    if (can_use_waits(query))
        ARRAY_PUSH(*parts, (struct view_choice){.view = &waits_view});
}

/* What would be left of MPI time on a network that cost nothing is the wait. */
static struct value transfer_efficiency(const struct sheet *sheet, const struct fold_row *row,
                                        struct value communication)
{
    if (!can_use_waits(sheet->query) || communication.type == VALUE_NULL || !sum_of(row, MPI))
        return null_value();
    double wait_ns = (double)NS_PER_SECOND * table_sum(sheet_part(sheet, &waits_view), "wait_s");
    double transfer_ns = LARGER(sum_of(row, MPI) - wait_ns, 0) / (double)row->ranks;
    return real_value(LARGER(1 - transfer_ns / max_of(row, COLLECTED), communication.real));
}

static void add_deed(struct notes *deeds, const char *deed, uint64_t count)
{
    if (count)
        notes_add(deeds, " %s %" PRIu64 " time%s", deed, count, plural(count));
}

/* As in "MPI_Pcontrol paused 2 times, resumed 2 times", for the rank that did most. */
static const char *describe_actor(const struct fold_row *actor)
{
    struct notes deeds = {0};
    add_deed(&deeds, "paused", actor->statistics[PAUSES].max);
    add_deed(&deeds, "resumed", actor->statistics[RESUMES].max);
    if (actor->statistics[STOPS].max)
        notes_add(&deeds, " stopped");
    const char *text = deeds.list.count ? notes_join(&deeds, ",") : "";
    free(deeds.list.rows);
    return intern_format("%s%s", actor->key.text[0], text);
}

static struct value describe_switches(const struct sheet *sheet)
{
    const char *text = NULL;
    FOR_FOLD (actor, sheet->fold, KIND_ACTOR)
        text = text ? intern_format("%s; %s", text, describe_actor(actor)) : describe_actor(actor);
    return text_value(text);
}

/* Where ranks differ, the lowest one speaks for the job. */
struct facts {
    const struct fold_row *first[FACTS];
    uint64_t hosts;
};

static struct facts take_facts(const fold_rows *rows, size_t *next, uint64_t rank)
{
    struct facts facts = {0};
    for (; *next < rows->count && rows->rows[*next]->key.rank == rank; ++*next) {
        const struct fold_row *row = rows->rows[*next];
        uint64_t fact = row->key.number[0];
        const struct fold_row **first = &facts.first[fact];
        if (!*first || row->first_rank < (*first)->first_rank)
            *first = row;
        if (fact == HOST)
            facts.hosts++;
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

/* Null unless the row's ranks ran several. */
static struct value slowest_program(const struct sheet *sheet, const struct fold_row *job)
{
    const char *name = NULL;
    if (__builtin_popcountll(job->programs) > 1)
        FOR_FOLD (row, sheet->fold, KIND_PROGRAM)
            if (row->statistics[USEFUL].max_rank == job->statistics[USEFUL].max_rank)
                name = row->key.text[0];
    return text_value(name);
}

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
    {"serialisation_efficiency", RATIO, NOT_IN_TEXT},
    {"transfer_efficiency", RATIO, NOT_IN_TEXT},
    {"hybrid_efficiency", RATIO, NOT_IN_TEXT},
    {"openmp_efficiency", RATIO, NOT_IN_TEXT},
    {"openmp_serial_efficiency", RATIO, NOT_IN_TEXT},
    {"openmp_load_balance", RATIO, NOT_IN_TEXT},
    {"serial_mean_s", SECONDS, NOT_IN_TEXT},
    {"threads_max", PLAIN, NOT_IN_TEXT},
    {"peak_rss_max_bytes", BYTES, NOT_IN_TEXT},
    {"bytes_read", BYTES, NOT_IN_TEXT},
    {"bytes_written", BYTES, NOT_IN_TEXT},
    {"mpi_io_mean_s", SECONDS, NOT_IN_TEXT},
    {"switched_by", PLAIN, NOT_IN_TEXT},
    {"useful_mean_s", SECONDS, NOT_IN_TEXT},
    {"useful_max_s", SECONDS, NOT_IN_TEXT},
    {"collected_max_s", SECONDS, NOT_IN_TEXT},

    {"slowest_rank", PLAIN, NOT_IN_TEXT},
    {"slowest_program", PLAIN, NOT_IN_TEXT},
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

static void finish(struct sheet *sheet)
{
    SHEET_BEGIN(sheet, columns);
    fold_rows fact_rows = fold_rows_of(sheet->fold, KIND_FACT);
    size_t next_fact = 0;
    FOR_FOLD (row, sheet->fold, KIND_JOB) {
        struct facts facts = take_facts(&fact_rows, &next_fact, row->key.rank);
        struct efficiencies job = efficiencies_of(row);
        struct hybrid hybrid = hybrid_of(row, job.parallel);
        struct value transfer = transfer_efficiency(sheet, row, job.communication);
        bool knows_mpi = !sum_of(row, MPI_UNKNOWN);
        struct value options = fact_value(&facts, OPTIONS);
        SHEET_ADD(
            sheet, &row->key, 0, integer_value(row->ranks),
            integer_value(sheet->coverage->ranks_expected),
            boolean_value(sheet->coverage->complete), seconds_value(max_of(row, ELAPSED)),
            seconds_value(mean_of(row, COLLECTED)), seconds_value(mean_of(row, PAUSED)),
            value_if(knows_mpi, seconds_value(mean_of(row, MPI))), job.load_balance,
            job.communication, job.parallel,
            value_if(transfer.type != VALUE_NULL,
                     capped_ratio(number_of(job.communication), number_of(transfer))),
            transfer, hybrid.overall, hybrid.efficiency, hybrid.serial, hybrid.balance,
            hybrid.serial_s, integer_value(row->statistics[THREADS].max),
            value_if(sum_of(row, PEAK_RSS), integer_value(row->statistics[PEAK_RSS].max)),
            value_if(sum_of(row, HAS_IO), total_value(row, READ)),
            value_if(sum_of(row, HAS_IO), total_value(row, WRITTEN)),
            value_if(knows_mpi, seconds_value(mean_of(row, MPI_IO))), describe_switches(sheet),
            value_if(knows_mpi, seconds_value(mean_of(row, USEFUL))),
            value_if(knows_mpi, seconds_value(max_of(row, USEFUL))),
            seconds_value(max_of(row, COLLECTED)),
            value_if(job.load_balance.type != VALUE_NULL,
                     integer_value(row->statistics[USEFUL].max_rank)),
            slowest_program(sheet, row), value_if(sum_of(row, SAMPLED), total_value(row, SAMPLES)),
            total_value(row, PAUSES), total_value(row, RESUMES), integer_value(facts.hosts),
            fact_value(&facts, RUN), fact_value(&facts, COMMAND),
            date_value(row->statistics[STARTED].max), fact_value(&facts, JOB_ID),
            fact_value(&facts, MPI_LIBRARY), fact_value(&facts, CPU_MODEL),
            options.type == VALUE_NULL ? text_value("") : options);
    }
    free(fact_rows.rows);
    note_programs(sheet);
}

const struct view summary_view = {
    .name = "summary",
    .help = "where the time went, and the parallel efficiency",
    .options = TAKES_WINDOW | COMPARES_RANKS,
    .sections = {.samples = true, .switches = true, .parallel = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .name_parts = name_parts,
    .page = PAGE_PARTS({.name = "summary", .scopes = OF_ANY}),
};
