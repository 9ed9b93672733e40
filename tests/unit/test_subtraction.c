#include "src/format/subtraction.h"
#include "tests/unit/records.h"

#define MS (NS_PER_SECOND / 1000)
#define WINDOW_NS (1000 * MS)
#define WINDOW_START_NS (5000 * MS)

static struct key_index key_index;

static void subtract(struct record *record, const struct row_identities *identities,
                     const struct record *earlier, const struct row_identities *earlier_identities)
{
    struct baseline baseline = {
        .record = earlier, .identities = *earlier_identities, .taken_ns = WINDOW_START_NS};
    assert_true(record_subtract(record, identities, &baseline, WINDOW_NS, &key_index));
}

/* Each row is known by its position. */
static struct row_identities identities_in_order(void)
{
    static uintptr_t words[RANDOM_ROWS_MAX];
    struct row_identities identities;
    for (size_t position = 0; position < RANDOM_ROWS_MAX; position++)
        words[position] = position + 1;
    for (int section = 0; section < SECTION_COUNT; section++)
        identities.of[section] = words;
    return identities;
}

/* Returns whether there were any. */
static bool set_moments(const struct schema *schema, void *row, uint64_t moment_ns)
{
    bool has_moment = false;
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].moment_unit_ns) {
            *number_at(row, column) = moment_ns / schema->fields[column].moment_unit_ns;
            has_moment = true;
        }
    return has_moment;
}

static struct record record_within_window(void)
{
    struct record record = plausible_record();
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t position = 0; position < record.sections[section].count; position++)
            set_moments(&schemas[section], row_at(&record, section, position), WINDOW_START_NS);
    record.process.rows->span_start_ns = record.process.rows->window_start_ns = WINDOW_START_NS;
    return record;
}

/* Gives some of the table's rows a past, which `earlier` holds in the opposite order. */
static void add_a_past(struct record *present, struct record *earlier, enum section section,
                       uintptr_t *earlier_identities)
{
    const struct schema *schema = &schemas[section];
    size_t count = 0;
    for (size_t position = present->sections[section].count; position-- > 0;) {
        if (random_below(4) == 0)
            continue;
        void *row = row_at(present, section, position), *past = row_at(earlier, section, count);
        earlier_identities[count++] = position + 1;
        for (size_t column = 0; column < schema->field_count; column++)
            if (schema->fields[column].role == ROLE_SUM) {
                *number_at(past, column) = random_below(UINT32_MAX);
                *number_at(row, column) += *number_at(past, column);
            }
    }
    earlier->sections[section].count = count;
}

static void earlier_plus_later_less_earlier_is_later(void **state)
{
    static uintptr_t words[SECTION_COUNT][RANDOM_ROWS_MAX];
    for (int round = 0; round < 200; round++) {
        struct record later = record_within_window();
        struct record present = copy_of_record(&later), earlier = copy_of_record(&later);
        present.process.rows->span_start_ns = present.process.rows->window_start_ns = 0;
        struct row_identities identities = identities_in_order(), earlier_identities;
        for (int section = 0; section < SECTION_COUNT; section++) {
            add_a_past(&present, &earlier, section, words[section]);
            earlier_identities.of[section] = words[section];
        }
        subtract(&present, &identities, &earlier, &earlier_identities);
        assert_same_records(&present, &later);
        free_record(&later);
        free_record(&present);
        free_record(&earlier);
    }
}

static bool can_show_activity(const struct schema *schema)
{
    for (size_t column = 0; column < schema->field_count; column++)
        if (schema->fields[column].shows_activity)
            return true;
    return false;
}

static void a_window_in_which_nothing_happened_is_empty(void **state)
{
    struct record present = plausible_record();
    struct section_set is_emptied = {0};
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t position = 0; position < present.sections[section].count; position++) {
            void *row = row_at(&present, section, position);
            bool has_moment = set_moments(&schemas[section], row, WINDOW_START_NS - 1);
            is_emptied.has[section] = has_moment || can_show_activity(&schemas[section]);
        }
    struct record earlier = copy_of_record(&present);
    struct row_identities identities = identities_in_order();
    subtract(&present, &identities, &earlier, &identities);

    assert_true(is_emptied.calls && is_emptied.samples && is_emptied.marks);
    for (int section = 0; section < SECTION_COUNT; section++)
        assert_int_equal(present.sections[section].count,
                         is_emptied.has[section] ? 0 : earlier.sections[section].count);
    assert_reads_back(&present);
    free_record(&present);
    free_record(&earlier);
}

static void the_baseline_nearest_to_a_window_ago_is_chosen(void **state)
{
    const uint64_t start = 1000, window = 250, moments[] = {1400, 1100, 1200, 1300};
    assert_int_equal(nearest_baseline(moments, 4, start, 1460, window), 2);
    assert_int_equal(nearest_baseline(moments, 4, start, 1510, window), 3);
    assert_int_equal(nearest_baseline(moments, 4, start, 9000, window), 0);
    assert_int_equal(nearest_baseline(moments, 0, start, 9000, window), NO_ROW);
    assert_int_equal(nearest_baseline(moments + 1, 2, start, 1290, window), NO_ROW);
}

static void a_window_longer_than_the_clock_has_run_holds_everything(void **state)
{
    const uint64_t start = 100, now = 900, window = 3000, moments[] = {400, 700};
    assert_int_equal(nearest_baseline(moments, 2, start, now, window), NO_ROW);
}

static const uintptr_t site_identities[] = {0x7f0000001000, 0x7f0000002000};
enum { OTHER_SITE, OPEN_SITE, BEGAN_AT = 0x12345600 };

/* At the window's start, a call had been open at OPEN_SITE for 300 ms. Returns the rows left. */
static size_t subtract_an_open_call(struct call_row *calls, const uintptr_t *call_identities,
                                    size_t count)
{
    struct call_row open = {.site = OPEN_SITE, .calls = 1, .time_ns = 300 * MS};
    uintptr_t identity = open_call_identity(site_identities[OPEN_SITE], BEGAN_AT);
    struct record present = {.process = {&(struct process_row){0}, 1}, .calls = {calls, count}};
    subtract(&present,
             &(struct row_identities){
                 .of = {[SECTION_SITES] = site_identities, [SECTION_CALLS] = call_identities}},
             &(struct record){.calls = {&open, 1}},
             &(struct row_identities){.of[SECTION_CALLS] = &identity});
    return present.calls.count;
}

static void a_call_that_is_still_open_counts_once(void **state)
{
    struct call_row calls[] = {{.site = OPEN_SITE, .calls = 1, .time_ns = 1300 * MS}};
    uintptr_t identities[] = {open_call_identity(site_identities[OPEN_SITE], BEGAN_AT)};
    assert_int_equal(subtract_an_open_call(calls, identities, 1), 1);
    assert_int_equal(calls[0].calls, 1);
    assert_int_equal(calls[0].time_ns, 1000 * MS);
}

static void a_call_that_has_ended_loses_its_earlier_part(void **state)
{
    enum { ELSEWHERE, QUICK, ENDED, NEWLY_OPEN };
    struct call_row calls[] = {
        [ELSEWHERE] = {.site = OTHER_SITE, .calls = 1, .time_ns = 550 * MS},
        [QUICK] = {.site = OPEN_SITE, .size_class = 1, .calls = 9, .time_ns = 10 * MS},
        [ENDED] = {.site = OPEN_SITE, .size_class = 2, .calls = 1, .time_ns = 500 * MS},
        [NEWLY_OPEN] = {.site = OPEN_SITE, .calls = 1, .time_ns = 40 * MS},
    };
    uintptr_t identities[] = {1, 2, 3,
                              open_call_identity(site_identities[OPEN_SITE], BEGAN_AT + 5000)};
    assert_int_equal(subtract_an_open_call(calls, identities, 4), 4);
    assert_int_equal(calls[ELSEWHERE].time_ns, 550 * MS);
    assert_int_equal(calls[QUICK].time_ns, 10 * MS);
    assert_int_equal(calls[ENDED].time_ns, 200 * MS);
    assert_int_equal(calls[NEWLY_OPEN].time_ns, 40 * MS);
}

static void a_region_counts_if_it_was_open_at_the_windows_start(void **state)
{
    enum { OPEN, ENDED, FILTERED, REGIONS, DRIFT_NS = 5000 };
    struct region_row before[REGIONS] = {
        [OPEN] = {.calls = 3, .time_ns = 800 * MS},
        [ENDED] = {.calls = 2, .time_ns = 600 * MS},
        [FILTERED] = {.time_ns = 100 * MS},
    };
    struct region_row now[REGIONS] = {
        [OPEN] = {.calls = 3, .threads = 1, .time_ns = 900 * MS},
        [ENDED] = {.calls = 2, .threads = 1, .time_ns = 600 * MS + DRIFT_NS},
        [FILTERED] = {.time_ns = 150 * MS},
    };
    struct record present = {.process = {&(struct process_row){0}, 1}, .regions = {now, REGIONS}};
    struct row_identities identities = identities_in_order();
    subtract(&present, &identities, &(struct record){.regions = {before, REGIONS}}, &identities);

    assert_int_equal(now[OPEN].calls, 1);
    assert_int_equal(now[OPEN].time_ns, 100 * MS);
    assert_int_equal(now[ENDED].calls, 0);
    assert_int_equal(now[ENDED].time_ns, 0);
    assert_int_equal(now[FILTERED].calls, 0);
    assert_int_equal(now[FILTERED].time_ns, 50 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(earlier_plus_later_less_earlier_is_later),
        cmocka_unit_test(a_window_in_which_nothing_happened_is_empty),
        cmocka_unit_test(the_baseline_nearest_to_a_window_ago_is_chosen),
        cmocka_unit_test(a_window_longer_than_the_clock_has_run_holds_everything),
        cmocka_unit_test(a_call_that_is_still_open_counts_once),
        cmocka_unit_test(a_call_that_has_ended_loses_its_earlier_part),
        cmocka_unit_test(a_region_counts_if_it_was_open_at_the_windows_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
