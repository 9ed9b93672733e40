/* Built with src/format as it is, but for one more table in its list (see new_table/). That alone
 * must make the table work everywhere. */
#include "src/format/addresses.h"
#include "src/format/shrink.h"
#include "src/format/subtraction.h"
#include "tests/unit/records.h"

enum { ROOT, LIGHT, LIGHTER };

static struct record example(void)
{
    struct process_row process = {.elapsed_ns = NS_PER_SECOND};
    struct thread_row thread = {0};
    struct module_row modules[2] = {0};
    struct region_row regions[] = {
        [ROOT] = {.kind = REGION_ROOT, .calls = 1, .time_ns = NS_PER_SECOND},
        [LIGHT] = {.kind = REGION_NESTED, .calls = 1, .time_ns = 20, .name = "light"},
        [LIGHTER] = {.kind = REGION_NESTED, .calls = 1, .time_ns = 10, .name = "lighter"},
    };
    struct trial_row trials[] = {
        {.region = LIGHT, .operation = "read", .calls = 1, .time_ns = 10, .bytes = 100},
        {.region = LIGHTER, .operation = "read", .calls = 2, .time_ns = 5, .bytes = 200},
        {.region = LIGHTER, .operation = "write", .calls = 4, .time_ns = 3, .bytes = 400},
    };
    struct record record = {.process = {&process, 1}, .threads = {&thread, 1}};
    SET_ROWS(record.modules, modules);
    SET_ROWS(record.regions, regions);
    SET_ROWS(record.trials, trials);
    return copy_of_record(&record);
}

static void it_is_written_and_read(void **state)
{
    struct record record = any_record(RANDOM_ROWS_MAX);
    assert_true(record.trials.count > 0);
    assert_reads_back(&record);
    free_record(&record);
}

static void it_follows_folds_is_merged_and_is_given_up_last(void **state)
{
    static struct folding_memory memory;
    struct record record = example();
    unsigned step = 0;
    while (!(record.process.rows->flags & PROCESS_KEYS_FOLDED))
        assert_true(record_shrink(&record, step++, &memory));
    const struct trial_row *rows = record.trials.rows;
    assert_int_equal(record.trials.count, 2);
    assert_int_equal(rows[0].bytes, 100 + 200);
    assert_string_equal(rows[1].operation, "write");
    assert_string_equal(record.regions.rows[rows[1].region].name, "(other)");

    while (record.trials.count > 0)
        assert_true(record_shrink(&record, step++, &memory));
    assert_false(record_shrink(&record, step, &memory));
    free_record(&record);
}

static void it_is_cut_to_a_ring_buffers_window(void **state)
{
    static struct key_index index;
    struct record record = example();
    struct trial_row before[] = {record.trials.rows[0], {.calls = 1, .bytes = 50}};
    struct row_identities identities = {.of[SECTION_TRIALS] = (uintptr_t[]){1, 2, 3}};
    struct baseline baseline = {.record = &(struct record){.trials = {before, COUNT_OF(before)}},
                                .identities = identities};
    assert_true(record_subtract(&record, &identities, &baseline, NS_PER_SECOND, &index));
    assert_int_equal(record.trials.count, 2);
    assert_int_equal(record.trials.rows[0].bytes, 200 - 50);
    assert_int_equal(record.trials.rows[1].bytes, 400);
    free_record(&record);
}

struct visits {
    struct row_address addresses[4];
    size_t count;
};

static void note_visit(void *context, struct row_address address)
{
    struct visits *visits = context;
    assert_true(visits->count < COUNT_OF(visits->addresses));
    visits->addresses[visits->count++] = address;
}

static void its_addresses_are_visited(void **state)
{
    enum { CALLER, VARIABLE, NO_CALLER, ON_THE_HEAP };
    struct trial_row trials[] = {
        {.address_kind = ADDRESS_TAIL_CALL,
         .module = 1,
         .offset = 10,
         .operation = "read",
         .object_module = 2,
         .object_offset = 20},
        {.object_offset = 0x7f0000001000},
    };
    struct visits visits = {0};
    table_visit_addresses(&(struct record){.trials = {trials, COUNT_OF(trials)}}, SECTION_TRIALS,
                          note_visit, &visits);
    const struct row_address *addresses = visits.addresses;
    assert_int_equal(visits.count, 4);
    assert_int_equal(addresses[CALLER].offset, 10);
    assert_string_equal(addresses[CALLER].callee, "read");
    assert_int_equal(addresses[VARIABLE].kind, ADDRESS_EXACT);
    assert_int_equal(addresses[VARIABLE].module, 2);
    assert_int_equal(addresses[ON_THE_HEAP].kind, ADDRESS_NONE);
    assert_int_equal(row_data_address(SECTION_TRIALS, trials).offset, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_written_and_read),
        cmocka_unit_test(it_follows_folds_is_merged_and_is_given_up_last),
        cmocka_unit_test(it_is_cut_to_a_ring_buffers_window),
        cmocka_unit_test(its_addresses_are_visited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
