/* The estimate of waits, on jobs whose true wait is planted. */
#include "tests/unit/synthetic_run.h"

enum { RANKS = 4, STEPS = 100, SAMPLED_ONE_IN = 10, LINE = 10 };
#define SPAN_NS (2000 * MS)
#define WORK_NS (5 * MS)
#define COST_NS (20 * US)

/* By how much each rank is late for each step's collective. */
typedef uint64_t delays[STEPS][RANKS];

/* Everyone leaves COST_NS after the last has come. Returns the true wait, in seconds. */
static double plant_collective(struct job *job, const char *function, delays delay_ns,
                               int extreme_step)
{
    uint64_t all_waits_ns = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        struct visit visits[STEPS];
        for (int step = 0; step < STEPS; step++) {
            uint64_t last_ns = 0;
            for (int other = 0; other < RANKS; other++)
                last_ns = LARGER(last_ns, delay_ns[step][other]);
            uint64_t wait_ns = last_ns - delay_ns[step][rank];
            all_waits_ns += wait_ns;
            visits[step] = (struct visit){.work_ns = WORK_NS + delay_ns[step][rank],
                                          .blocked_ns = COST_NS + wait_ns,
                                          .is_in_sample = step % SAMPLED_ONE_IN == 0,
                                          .is_extreme = step == extreme_step};
        }
        add_collective(&job->records[rank], function, LINE, visits, STEPS);
    }
    return in_seconds((double)all_waits_ns);
}

enum { NO_EXTREME = -1 };

static const struct table *waits_of(struct job *job)
{
    return job_table(job, (struct view_choice){.view = &waits_view});
}

static void assert_blames(const struct table *waits, uint64_t rank, double share)
{
    assert_int_equal(table_first(waits, "late_rank").type, VALUE_INTEGER);
    assert_int_equal(table_first(waits, "late_rank").integer, rank);
    assert_near(table_first_number(waits, "late_share"), share);
}

static void assert_no_wait(const struct table *waits)
{
    assert_true(waits->rows.count > 0);
    FOR_ROWS (row, waits->rows) {
        assert_int_equal(table_value(waits, row, "wait_s").type, VALUE_REAL);
        assert_near(table_number(waits, row, "wait_s"), 0);
        assert_int_equal(table_value(waits, row, "late_rank").type, VALUE_NULL);
    }
}

static void whichever_rank_is_always_late_is_blamed(void **state)
{
    for (int late = 0; late < RANKS; late++) {
        struct job *job = job_begin(RANKS, SPAN_NS);
        delays delay_ns = {{0}};
        for (int step = 0; step < STEPS; step++)
            delay_ns[step][late] = 3 * MS;
        double truth = plant_collective(job, "MPI_Allreduce", delay_ns, NO_EXTREME);
        const struct table *waits = waits_of(job);
        assert_near(table_first_number(waits, "wait_s"), truth);
        assert_near(table_first_number(waits, "transfer_s"), in_seconds(RANKS * STEPS * COST_NS));
        assert_string_equal(table_first(waits, "location").text, "solver.c:10");
        assert_blames(waits, late, 1);
    }
}

static void ranks_that_are_late_in_turn_share_the_blame(void **state)
{
    struct job *job = job_begin(RANKS, SPAN_NS);
    delays delay_ns = {{0}};
    for (int step = 0; step < STEPS; step++)
        delay_ns[step][step < 70 ? 2 : 1] = 3 * MS;
    double truth = plant_collective(job, "MPI_Barrier", delay_ns, NO_EXTREME);
    const struct table *waits = waits_of(job);
    assert_near(table_first_number(waits, "wait_s"), truth);
    assert_blames(waits, 2, 0.7);
}

static void a_stall_that_the_sample_misses_is_found_by_the_extremes(void **state)
{
    enum { STALLED_STEP = SAMPLED_ONE_IN + 3 };
    struct job *job = job_begin(RANKS, SPAN_NS);
    delays delay_ns = {[STALLED_STEP] = {[1] = 400 * MS}};
    double truth = plant_collective(job, "MPI_Allreduce", delay_ns, STALLED_STEP);
    const struct table *waits = waits_of(job);
    assert_near(table_first_number(waits, "wait_s"), truth);
    assert_blames(waits, 1, 1);
}

static void jitter_in_a_balanced_collective_is_no_wait(void **state)
{
    for (int round = 0; round < 20; round++) {
        struct job *job = job_begin(RANKS, SPAN_NS);
        delays delay_ns;
        for (int step = 0; step < STEPS; step++)
            for (int rank = 0; rank < RANKS; rank++)
                delay_ns[step][rank] = random_below(COST_NS);
        plant_collective(job, "MPI_Allreduce", delay_ns, NO_EXTREME);
        assert_no_wait(waits_of(job));
    }
}

static void one_rank_alone_cannot_tell_the_wait_in_a_collective(void **state)
{
    struct job *job = job_begin(RANKS, SPAN_NS);
    plant_collective(job, "MPI_Allreduce", (delays){{[1] = 3 * MS}}, NO_EXTREME);
    job->query.ranks = rank_set_borrowing(&(struct rank_range){0, 0});
    const struct table *waits = waits_of(job);
    assert_int_equal(waits->rows.count, 1);
    assert_int_equal(table_first(waits, "wait_s").type, VALUE_NULL);
}

/* Each of the first ranks repeats its visit in every step; the others do as the last of those. */
static const struct table *waits_in_unsynchronised(const char *function,
                                                   const struct visit *of_rank, int count)
{
    struct job *job = job_begin(RANKS, SPAN_NS);
    for (int rank = 0; rank < RANKS; rank++) {
        struct visit visits[STEPS];
        for (int step = 0; step < STEPS; step++) {
            visits[step] = of_rank[SMALLER(rank, count - 1)];
            visits[step].is_in_sample = visits[step].is_unsynchronised = true;
        }
        add_collective(&job->records[rank], function, LINE, visits, STEPS);
    }
    return waits_of(job);
}

/* The other ranks leave at once, so the shortest time does not show who was late. */
static void the_root_of_a_reduction_waits_for_the_rank_that_worked_longest(void **state)
{
    const struct visit visits[] = {{.work_ns = WORK_NS, .blocked_ns = 3 * MS + COST_NS},
                                   {.work_ns = WORK_NS + 3 * MS, .blocked_ns = COST_NS + US},
                                   {.work_ns = WORK_NS, .blocked_ns = COST_NS}};
    const struct table *waits = waits_in_unsynchronised("MPI_Reduce", visits, COUNT_OF(visits));
    assert_near(table_first_number(waits, "wait_s"), in_seconds(STEPS * 3 * MS));
    assert_blames(waits, 1, 1);
}

static void a_root_that_has_more_to_do_is_not_waiting(void **state)
{
    const struct visit visits[] = {{.work_ns = WORK_NS, .blocked_ns = 3 * MS},
                                   {.work_ns = WORK_NS, .blocked_ns = COST_NS}};
    assert_no_wait(waits_in_unsynchronised("MPI_Gather", visits, COUNT_OF(visits)));
}

static void on_a_file_only_the_time_before_the_last_rank_came_is_a_wait(void **state)
{
    const struct visit visits[] = {{.work_ns = 11 * MS, .blocked_ns = 4 * MS},
                                   {.work_ns = 1 * MS, .blocked_ns = 14 * MS}};
    const struct table *waits =
        waits_in_unsynchronised("MPI_File_write_all", visits, COUNT_OF(visits));
    assert_near(table_first_number(waits, "wait_s"), in_seconds((RANKS - 1) * STEPS * 10 * MS));
    assert_blames(waits, 0, 1);
}

static void add_receives(struct job *job, uint64_t rank, uint64_t peer, uint64_t bytes, uint64_t ns)
{
    add_messages(&job->records[rank], (struct messages){.function = "MPI_Recv",
                                                        .line = LINE,
                                                        .peer = peer,
                                                        .calls = STEPS,
                                                        .bytes_each = bytes,
                                                        .ns_each = ns});
}

static void add_sends(struct job *job, uint64_t rank, uint64_t peer, uint64_t bytes, uint64_t ns)
{
    add_messages(&job->records[rank], (struct messages){.function = "MPI_Send",
                                                        .line = LINE + 1,
                                                        .peer = peer,
                                                        .calls = STEPS,
                                                        .bytes_each = bytes,
                                                        .ns_each = ns,
                                                        .is_sending = true});
}

static void a_late_sender_is_blamed(void **state)
{
    struct job *job = job_begin(2, SPAN_NS);
    add_receives(job, 0, 1, 8, 4 * MS);
    const struct table *waits = waits_of(job);
    assert_near(table_first_number(waits, "wait_s"), in_seconds(STEPS * 4 * MS));
    assert_int_equal(table_first(waits, "waiting_rank").integer, 0);
    assert_blames(waits, 1, 1);
}

static void a_pipeline_is_blamed_on_its_start(void **state)
{
    struct job *job = job_begin(RANKS, SPAN_NS);
    for (uint64_t rank = 0; rank + 1 < RANKS; rank++)
        add_receives(job, rank, rank + 1, 8, 4 * MS);
    const struct table *waits = waits_of(job);
    assert_near(table_first_number(waits, "wait_s"), in_seconds((RANKS - 1) * STEPS * 4 * MS));
    assert_blames(waits, RANKS - 1, 1);
}

enum { LARGE_BYTES = 1 << 20 };

static void large_messages_that_keep_both_ends_busy_are_transfer(void **state)
{
    struct job *job = job_begin(2, SPAN_NS);
    add_receives(job, 0, 1, LARGE_BYTES, 4 * MS);
    add_sends(job, 1, 0, LARGE_BYTES, 4 * MS);
    assert_no_wait(waits_of(job));
}

/* The sender's calls show what the bytes cost. They are in another size class, as if it sent two
 * messages at a time, so that the receiver's quickest call of its own class has waited too. */
static void large_messages_that_are_late_in_every_call_are_a_wait(void **state)
{
    struct job *job = job_begin(2, SPAN_NS);
    add_receives(job, 0, 1, LARGE_BYTES, 4 * MS);
    add_messages(&job->records[1], (struct messages){.function = "MPI_Waitall",
                                                     .line = LINE + 1,
                                                     .calls = STEPS / 2,
                                                     .bytes_each = 2 * LARGE_BYTES,
                                                     .ns_each = 400 * US,
                                                     .is_sending = true});
    const struct table *waits = waits_of(job);
    assert_near(table_first_number(waits, "wait_s"), in_seconds(STEPS * (4 * MS - 200 * US)));
    assert_blames(waits, 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whichever_rank_is_always_late_is_blamed),
        cmocka_unit_test(ranks_that_are_late_in_turn_share_the_blame),
        cmocka_unit_test(a_stall_that_the_sample_misses_is_found_by_the_extremes),
        cmocka_unit_test(jitter_in_a_balanced_collective_is_no_wait),
        cmocka_unit_test(one_rank_alone_cannot_tell_the_wait_in_a_collective),
        cmocka_unit_test(the_root_of_a_reduction_waits_for_the_rank_that_worked_longest),
        cmocka_unit_test(a_root_that_has_more_to_do_is_not_waiting),
        cmocka_unit_test(on_a_file_only_the_time_before_the_last_rank_came_is_a_wait),
        cmocka_unit_test(a_late_sender_is_blamed),
        cmocka_unit_test(a_pipeline_is_blamed_on_its_start),
        cmocka_unit_test(large_messages_that_keep_both_ends_busy_are_transfer),
        cmocka_unit_test(large_messages_that_are_late_in_every_call_are_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, job_end);
}
