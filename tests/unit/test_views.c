/* What holds for every view in the list, on random jobs. */
#include "tests/unit/synthetic_run.h"

enum { JOBS = 4, SPLITS = 3, FOLDS_MAX = 5, STEPS = 6 };
#define SPAN_NS (1000 * MS)

#define ONE_OF(...) \
    ((const char *[]){__VA_ARGS__})[random_below(COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* Few values, so that ranks tie. */
static uint64_t random_ns(void)
{
    return (1 + random_below(4)) * 5 * MS;
}

static void add_random_mpi(struct record *record, uint64_t ranks)
{
    struct visit visits[STEPS];
    for (int step = 0; step < STEPS; step++)
        visits[step] = (struct visit){.work_ns = random_ns(),
                                      .blocked_ns = random_ns(),
                                      .is_in_sample = step % 2 == 0,
                                      .is_extreme = random_below(2)};
    add_collective(record, "MPI_Allreduce", 1, visits, STEPS);
    for (int step = 0; step < STEPS; step++)
        visits[step].is_unsynchronised = true;
    add_collective(record, "MPI_File_write_all", 2, visits, STEPS);
    for (uint64_t left = 1 + random_below(3); left > 0; left--) {
        uint64_t peer = random_below(ranks);
        add_messages(record, (struct messages){.function = ONE_OF("MPI_Sendrecv", "MPI_Wait"),
                                               .line = 3 + random_below(2),
                                               .peer = peer,
                                               .calls = 2,
                                               .bytes_each = random_below(2) ? 8 : 1 << 20,
                                               .ns_each = random_ns(),
                                               .is_sending = random_below(2)});
        ADD_ROW(record->peers, .site = record->sites.count - 1, .from = record->process.rows->rank,
                .to = peer, .messages = 2, .bytes = random_below(3));
    }
}

static void add_random_threading(struct record *record, uint64_t region)
{
    ADD_ROW(record->parallel, .region = region, .address_kind = ADDRESS_EXACT,
            .module = PROGRAM_MODULE,
            .offset = job_address(ADDRESS_EXACT, "sweep", 1 + random_below(2)), .threads = 2,
            .calls = 1, .time_ns = random_ns(), .team_ns = random_ns(), .wait_ns = random_ns(),
            .gain_ns = random_ns());
    ADD_ROW(record->locks, .region = region, .object_offset = random_below(3), .calls = 1,
            .wait_ns = random_ns(), .function = ONE_OF("pthread_mutex_lock", "sem_wait"));
    ADD_ROW(record->concurrency, .threads = random_below(3), .time_ns = random_ns());
}

static void add_random_rank(struct record *record, uint64_t ranks)
{
    struct process_row *process = record->process.rows;
    process->host = ONE_OF("node", "other");
    process->program = ONE_OF("solver", "coupler");
    process->cpus = ONE_OF("0", "1", "0-1");
    process->peak_rss_bytes = random_below(3);
    uint64_t region = add_region(record, ONE_OF("build", "solve"), random_ns());
    add_random_mpi(record, ranks);
    add_random_threading(record, region);

    uint64_t frame = add_function(record, NO_CALLER, "main", random_ns());
    for (uint64_t left = random_below(4); left > 0; left--)
        frame = add_function(record, frame, ONE_OF("solve", "assemble"), random_ns());
    ADD_ROW(record->events, .unit = UNIT_NANOSECONDS, .name = "cpu-time");
    ADD_ROW(record->counts, .value = random_ns(), .exact = random_below(2));
    ADD_ROW(record->counts, .region = region, .value = random_ns());
    ADD_ROW(record->switches, .pauses = random_below(3), .actor = ONE_OF("MPI_Pcontrol", "ITT"));
    ADD_ROW(record->slices, .end_ns = SPAN_NS);
    ADD_ROW(record->slice_sums, .calls = 1, .time_us = SPAN_NS / US);
    ADD_ROW(record->slice_sums, .calls = 1, .time_us = random_ns() / US,
            .function = "MPI_Allreduce");

    if (process->rank == 0 || random_below(2)) {
        process->ended = ENDED_SIGNAL;
        process->flags = PROCESS_USED_MPI;
        ADD_ROW(record->positions, .duration_ns = random_ns(), .function = "MPI_Recv",
                .direction = POSITION_RECEIVES, .peer = POSITION_FIRST_VALUE + random_below(2));
    }
}

static struct job *random_job(void)
{
    struct job *job = job_begin(2 + random_below(JOB_RANKS_MAX - 1), SPAN_NS);
    for (uint64_t rank = 0; rank < job->ranks; rank++)
        add_random_rank(&job->records[rank], job->ranks);
    for (uint64_t cpu = 0; cpu < 2; cpu++)
        ADD_ROW(job->host.topology, .cpu = cpu, .core = cpu, .is_allowed = true, .host = "node");
    return job;
}

/* The record has only the sections that the view has declared. */
static void fold_rank(struct fold *fold, const struct selection *selection,
                      const struct request *request, struct entry *entry)
{
    struct source source = {0};
    struct profile profile = {0};
    struct section_set sections = PROFILE_SECTIONS;
    sections_add(&sections, request->choice.view->sections);
    assert_true(run_read(selection->run, entry, &source, sections));
    profile_load(&profile, &source.record, &request->query);
    profile.program_bit = UINT64_C(1) << selection_program(selection, entry);
    request->choice.view->add(fold, &profile);
    fold_end_rank(fold, &profile);
    profile_free(&profile);
    source_close(&source);
}

/* Deals the ranks out to some folds in a random order, and merges those in a random tree. */
static struct fold fold_at_random(const struct selection *selection, const struct request *request)
{
    struct fold folds[FOLDS_MAX];
    for (size_t i = 0; i < FOLDS_MAX; i++)
        fold_init(&folds[i], request->choice.view->statistic_count);
    struct entry *waiting[JOB_RANKS_MAX];
    size_t left = 0;
    FOR_ROWS (entry, selection->run->entries)
        waiting[left++] = entry;
    while (left > 0) {
        size_t drawn = random_below(left);
        fold_rank(&folds[random_below(FOLDS_MAX)], selection, request, waiting[drawn]);
        waiting[drawn] = waiting[--left];
    }
    for (size_t last = FOLDS_MAX - 1; last > 0; last--) {
        fold_merge(&folds[random_below(last)], &folds[last]);
        fold_free(&folds[last]);
    }
    return folds[0];
}

static bool are_same_values(struct value a, struct value b)
{
    if (a.type != b.type)
        return false;
    if (a.type == VALUE_TEXT)
        return strcmp(a.text, b.text) == 0;
    return a.type == VALUE_REAL ? a.real == b.real : a.integer == b.integer;
}

static void assert_same_tables(const char *view, const struct table *table,
                               const struct table *truth)
{
    assert_int_equal(table->rows.count, truth->rows.count);
    for (size_t row = 0; row < truth->rows.count; row++)
        for (size_t i = 0; i < truth->columns.count + truth->private_columns.count; i++)
            if (!are_same_values(table->rows.rows[row].values[i], truth->rows.rows[row].values[i]))
                fail_msg("%s: row %zu differs in column %zu", view, row, i);
    assert_int_equal(table->notes.list.count, truth->notes.list.count);
    for (size_t i = 0; i < truth->notes.list.count; i++)
        assert_string_equal(table->notes.list.rows[i], truth->notes.list.rows[i]);
}

static const struct request *request_of(const struct job *job, const struct table *table)
{
    const struct request *found = NULL;
    FOR_ROWS (request, job->analysis.requests)
        if (&(*request)->table == table)
            found = *request;
    return found;
}

static void check_splits(struct job *job, struct view_choice choice)
{
    const struct request *request = request_of(job, job_table(job, choice));
    struct selection selection;
    struct notes notes = {0};
    selection_make(&selection, &job->run, &job->query);
    struct coverage coverage = coverage_of(&selection, &notes);
    for (int split = 0; split < SPLITS; split++) {
        struct fold fold = fold_at_random(&selection, request);
        struct table table = {0};
        choice.view->finish(&(struct sheet){.query = &request->query,
                                            .coverage = &coverage,
                                            .fold = &fold,
                                            .parts = request->parts,
                                            .table = &table});
        if (!table.rows.count && !table.notes.list.count)
            fail_msg("%s: add_random_rank() gives this view nothing to show", choice.view->name);
        assert_same_tables(choice.view->name, &table, &request->table);
        table_free(&table);
        fold_free(&fold);
    }
    free(notes.list.rows);
    selection_free(&selection);
}

/* With every breakdown that the view takes. */
static void check_view(struct job *job, const struct view *view)
{
    for (int by = BY_FUNCTION; by <= BY_CALLER; by++) {
        if (by != BY_FUNCTION && !(view->options & 1U << by))
            continue;
        check_splits(job, (struct view_choice){.view = view, .by = by});
        if (!(view->options & (WHOLE_JOB_ONLY | NOT_A_COMMAND)))
            check_splits(job, (struct view_choice){.view = view, .by = by, .per_rank = true});
        if (view->options & TAKES_PER_THREAD)
            check_splits(job, (struct view_choice){.view = view, .by = by, .per_thread = true});
    }
}

static void any_split_and_order_of_the_ranks_gives_the_same_table(void **state)
{
    for (int round = 0; round < JOBS; round++) {
        struct job *job = random_job();
        for (const struct view *const *view = views; *view; view++)
            if ((*view)->add)
                check_view(job, *view);
    }
}

/* The script draws these by name, and would fail on one that is not there. */
static void the_columns_that_a_view_names_for_the_page_are_printed_ones(void **state)
{
    struct job *job = random_job();
    size_t checked = 0;
    for (const struct view *const *view = views; *view; view++)
        for (const struct page_part *part = (*view)->page; part && part->name; part++) {
            const struct table *table =
                job_table(job, (struct view_choice){.view = *view, .by = part->by});
            for (const struct page_column *named = part->columns; named && named->name; named++) {
                bool is_printed = false;
                FOR_ROWS (column, table->columns)
                    is_printed |= strcmp(column->name, named->name) == 0;
                if (!is_printed)
                    fail_msg("%s has no column '%s'", (*view)->name, named->name);
                checked++;
            }
        }
    assert_true(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_and_order_of_the_ranks_gives_the_same_table),
        cmocka_unit_test(the_columns_that_a_view_names_for_the_page_are_printed_ones),
    };
    return cmocka_run_group_tests(tests, NULL, job_end);
}
