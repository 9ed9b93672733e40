/* Each kind of finding, on a job that has its cause just above and just below its threshold. */
#include "tests/unit/synthetic_run.h"

/* A finding must save 5% of this, or 10% if its estimate is rough. */
#define SPAN_NS (10000 * MS)

enum { LINE = 42 };

static const struct table *findings_of(struct job *job)
{
    return job_table(job, (struct view_choice){.view = &findings_view});
}

/* Returns its text. */
static const char *assert_only_finding(struct job *job, const char *kind, double saving_s)
{
    const struct table *findings = findings_of(job);
    assert_int_equal(findings->rows.count, 1);
    assert_string_equal(table_first(findings, "kind").text, kind);
    assert_near(table_first_number(findings, "saving_s"), saving_s);
    return table_first(findings, "text").text;
}

static void assert_no_finding(struct job *job)
{
    assert_int_equal(findings_of(job)->rows.count, 0);
}

static void a_job_that_only_works_has_none(void **state)
{
    assert_no_finding(job_begin(4, SPAN_NS));
}

/* Rank 1 of two works longer, in assemble() under solve() under main(), and in the region "build".
 */
static struct job *uneven_job(uint64_t span_ns, uint64_t extra_ns)
{
    struct job *job = job_begin(2, span_ns);
    for (uint64_t rank = 0; rank < job->ranks; rank++) {
        struct record *record = &job->records[rank];
        uint64_t own_extra_ns = rank == 1 ? extra_ns : 0;
        struct visit visit = {.work_ns = span_ns - extra_ns + own_extra_ns,
                              .blocked_ns = extra_ns - own_extra_ns,
                              .is_in_sample = true};
        add_collective(record, "MPI_Barrier", LINE, &visit, 1);
        add_region(record, "build", span_ns / 10 + own_extra_ns);
        uint64_t outermost = add_function(record, NO_CALLER, "main", 0);
        uint64_t solve = add_function(record, outermost, "solve", span_ns / 2);
        add_function(record, solve, "assemble", span_ns / 10 + own_extra_ns);
    }
    return job;
}

static void imbalance_names_the_rank_the_wait_and_the_innermost_cause(void **state)
{
    const char *text = assert_only_finding(uneven_job(SPAN_NS, 1100 * MS), "imbalance", 0.55);
    assert_string_equal(
        text, "Rank 0 waits 1.1 s for rank 1, in MPI_Barrier at solver.c:42. Rank 1 spends 1.1 s "
              "more in assemble (region build). Even work would save about 550 ms of 10 s.");
    assert_no_finding(uneven_job(SPAN_NS, 900 * MS));
}

static void the_innermost_cause_is_found_in_a_run_of_days_too(void **state)
{
    uint64_t span_ns = 500000 * NS_PER_SECOND;
    const char *text = assert_only_finding(uneven_job(span_ns, span_ns / 5), "imbalance", 50000);
    assert_says(text, "more in assemble");
}

static void a_short_run_must_save_five_milliseconds(void **state)
{
    assert_only_finding(uneven_job(40 * MS, 11 * MS), "imbalance", 0.0055);
    assert_no_finding(uneven_job(40 * MS, 9 * MS));
}

static void repetitions_are_not_imbalanced(void **state)
{
    struct job *job = uneven_job(SPAN_NS, 1100 * MS);
    job->records[0].process.rows->flags |= PROCESS_REPEATED;
    assert_no_finding(job);
}

static const char *imbalance_with_counts(const char *event, uint64_t of_rank_0, uint64_t of_rank_1)
{
    struct job *job = uneven_job(SPAN_NS, 2000 * MS);
    for (uint64_t rank = 0; rank < job->ranks; rank++) {
        ADD_ROW(job->records[rank].events, .name = event);
        ADD_ROW(job->records[rank].counts, .value = rank ? of_rank_1 : of_rank_0);
    }
    return assert_only_finding(job, "imbalance", 1);
}

static void counters_tell_why_the_slowest_rank_is_slow(void **state)
{
    assert_says(imbalance_with_counts("cpu-time", SPAN_NS, 8000 * MS), "off its core for 2 s");
    assert_says(imbalance_with_counts("PAPI_TOT_INS", 900, 1100), "10% more instructions");
    assert_says(imbalance_with_counts("PAPI_TOT_INS", 1000, 1000), "only more slowly");
}

/* Each of two ranks waits for the other once. */
static struct job *job_in_turns(uint64_t wait_ns, uint64_t line)
{
    struct job *job = job_begin(2, SPAN_NS);
    struct visit early = {.work_ns = MS, .blocked_ns = wait_ns, .is_in_sample = true};
    struct visit late = {.work_ns = MS + wait_ns, .is_in_sample = true};
    add_collective(&job->records[0], "MPI_Allreduce", line, (struct visit[]){early, late}, 2);
    add_collective(&job->records[1], "MPI_Allreduce", line, (struct visit[]){late, early}, 2);
    return job;
}

static void lateness_in_turn_is_a_wait(void **state)
{
    const char *text = assert_only_finding(job_in_turns(1100 * MS, LINE), "wait", 1.1);
    assert_says(text, "in MPI_Allreduce at solver.c:42, where the late rank changes");
    assert_no_finding(job_in_turns(900 * MS, LINE));
}

static void a_site_without_a_source_line_goes_by_its_caller(void **state)
{
    assert_says(assert_only_finding(job_in_turns(1100 * MS, 0), "wait", 1.1),
                "in MPI_Allreduce at step,");
}

static struct job *sending_job(uint64_t calls, uint64_t bytes_each, uint64_t ns_each)
{
    struct job *job = job_begin(2, SPAN_NS);
    for (uint64_t rank = 0; rank < job->ranks; rank++)
        add_messages(&job->records[rank], (struct messages){.function = "MPI_Isend",
                                                            .line = LINE,
                                                            .calls = calls,
                                                            .bytes_each = bytes_each,
                                                            .ns_each = ns_each,
                                                            .is_sending = true});
    return job;
}

static void many_small_messages_would_save_half_their_time(void **state)
{
    assert_says(assert_only_finding(sending_job(550000, 1024, 4 * US), "messages", 1.1),
                "550000 messages");
    assert_no_finding(sending_job(550000, 1024, 3500));   /* too quick */
    assert_no_finding(sending_job(550000, 1025, 4 * US)); /* too large */
    assert_no_finding(sending_job(490000, 1024, 4500));   /* too few */
}

static struct job *openmp_job(uint64_t serial_ns, uint64_t gain_ns)
{
    enum { THREADS = 4 };
    struct job *job = job_begin(1, SPAN_NS);
    ADD_ROW(job->records[0].parallel, .address_kind = ADDRESS_EXACT, .module = PROGRAM_MODULE,
            .offset = job_address(ADDRESS_EXACT, "sweep [OpenMP]", LINE), .threads = THREADS,
            .calls = 1, .time_ns = SPAN_NS - serial_ns, .team_ns = THREADS * (SPAN_NS - serial_ns),
            .wait_ns = THREADS * gain_ns, .gain_ns = gain_ns);
    return job;
}

static void openmp_barrier_waits_name_their_construct(void **state)
{
    assert_says(assert_only_finding(openmp_job(0, 1100 * MS), "openmp", 1.1),
                "wait 4.4 s at barriers, most in the parallel construct at solver.c:42");
    assert_no_finding(openmp_job(0, 900 * MS));
}

static void serial_code_would_be_shared_among_the_threads(void **state)
{
    assert_says(assert_only_finding(openmp_job(1400 * MS, 0), "openmp", 1.05),
                "One thread of 4 works alone for 1.4 s");
    assert_no_finding(openmp_job(1300 * MS, 0));
}

/* Of two threads. */
static struct job *blocked_job(const char *function, uint64_t wait_ns)
{
    struct job *job = job_begin(1, SPAN_NS);
    struct record *record = &job->records[0];
    ADD_ROW(record->threads, .number = 1);
    ADD_ROW(record->regions, .thread = 1, .parent = 1, .kind = REGION_ROOT);
    ADD_ROW(record->locks, .region = 1, .address_kind = ADDRESS_RETURN, .module = PROGRAM_MODULE,
            .offset = job_address(ADDRESS_RETURN, "update", LINE), .object_module = PROGRAM_MODULE,
            .object_offset = job_address(ADDRESS_EXACT, "table_guard", 0), .calls = 1,
            .wait_ns = wait_ns, .function = function);
    return job;
}

static void a_contended_lock_is_named_with_its_object(void **state)
{
    assert_says(assert_only_finding(blocked_job("pthread_mutex_lock", 1100 * MS), "locks", 0.55),
                "1.1 s in pthread_mutex_lock on table_guard, at solver.c:42.");
    assert_only_finding(blocked_job("omp_critical", 1100 * MS), "locks", 0.55);
    assert_no_finding(blocked_job("pthread_mutex_lock", 900 * MS));
}

static void resting_threads_are_not_contention(void **state)
{
    static const char *const functions[] = {"pthread_cond_clockwait", "pthread_barrier_wait",
                                            "pthread_join", "sem_wait"};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        assert_no_finding(blocked_job(functions[i], SPAN_NS));
}

/* On a host of two cores. */
static struct job *bound_job(uint64_t span_ns, const char *cpus_of_rank_1)
{
    struct job *job = job_begin(2, span_ns);
    for (uint64_t cpu = 0; cpu < 2; cpu++)
        ADD_ROW(job->host.topology, .cpu = cpu, .core = cpu, .is_allowed = true, .host = "node");
    job->records[0].process.rows->cpus = "0";
    job->records[1].process.rows->cpus = cpus_of_rank_1;
    return job;
}

static void two_ranks_on_one_core_lose_half_their_time(void **state)
{
    const char *text = assert_only_finding(bound_job(SPAN_NS, "0"), "placement", 5);
    assert_says(text, "Ranks 0-1: sharing a core with another rank while other cores are idle. Use "
                      "mpirun --map-by core");
    assert_no_finding(bound_job(SPAN_NS, "1"));
    assert_no_finding(bound_job(9 * MS, "0"));
}

static struct job *io_job(uint64_t mpi_io_ns, uint64_t kernel_ns, uint64_t bytes)
{
    struct job *job = job_begin(1, SPAN_NS);
    struct record *record = &job->records[0];
    uint64_t site = add_site(record, "MPI_File_write_at", LINE);
    ADD_ROW(record->calls, .site = site, .calls = 1, .time_ns = mpi_io_ns);
    add_label(record, KERNEL_LABEL, kernel_ns);
    record->process.rows->flags |= PROCESS_HAS_IO;
    record->process.rows->bytes_written = bytes;
    return job;
}

enum { MEGABYTE = 1000000 };

static void mpi_io_would_save_half_its_time(void **state)
{
    assert_says(assert_only_finding(io_job(1100 * MS, 0, 0), "io", 0.55), "1.1 s in MPI-IO");
    assert_no_finding(io_job(900 * MS, 0, 0));
    /* Its time in the kernel is not reported again. */
    assert_says(assert_only_finding(io_job(3000 * MS, 3000 * MS, 900 * MEGABYTE), "io", 1.5),
                "MPI-IO");
}

static void kernel_time_is_io_only_beside_many_bytes(void **state)
{
    assert_says(assert_only_finding(io_job(0, 2200 * MS, 230 * MEGABYTE), "io", 1.1),
                "2.2 s in the kernel");
    assert_no_finding(io_job(0, 2200 * MS, 210 * MEGABYTE));
    assert_no_finding(io_job(0, 1800 * MS, 230 * MEGABYTE));
}

static void the_largest_saving_comes_first(void **state)
{
    struct job *job = uneven_job(SPAN_NS, 1100 * MS);
    for (uint64_t rank = 0; rank < job->ranks; rank++) {
        uint64_t site = add_site(&job->records[rank], "MPI_File_write_at", LINE);
        ADD_ROW(job->records[rank].calls, .site = site, .calls = 1, .time_ns = 4000 * MS);
    }
    const struct table *findings = findings_of(job);
    assert_int_equal(findings->rows.count, 2);
    assert_string_equal(table_text(findings, &findings->rows.rows[0], "kind"), "io");
    assert_string_equal(table_text(findings, &findings->rows.rows[1], "kind"), "imbalance");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_only_works_has_none),
        cmocka_unit_test(imbalance_names_the_rank_the_wait_and_the_innermost_cause),
        cmocka_unit_test(the_innermost_cause_is_found_in_a_run_of_days_too),
        cmocka_unit_test(a_short_run_must_save_five_milliseconds),
        cmocka_unit_test(repetitions_are_not_imbalanced),
        cmocka_unit_test(counters_tell_why_the_slowest_rank_is_slow),
        cmocka_unit_test(lateness_in_turn_is_a_wait),
        cmocka_unit_test(a_site_without_a_source_line_goes_by_its_caller),
        cmocka_unit_test(many_small_messages_would_save_half_their_time),
        cmocka_unit_test(openmp_barrier_waits_name_their_construct),
        cmocka_unit_test(serial_code_would_be_shared_among_the_threads),
        cmocka_unit_test(a_contended_lock_is_named_with_its_object),
        cmocka_unit_test(resting_threads_are_not_contention),
        cmocka_unit_test(two_ranks_on_one_core_lose_half_their_time),
        cmocka_unit_test(mpi_io_would_save_half_its_time),
        cmocka_unit_test(kernel_time_is_io_only_beside_many_bytes),
        cmocka_unit_test(the_largest_saving_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, job_end);
}
