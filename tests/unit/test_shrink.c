#include "src/format/rows.h"
#include "src/format/shrink.h"
#include "tests/unit/records.h"

enum { ROUNDS = 100, SLICE_STEPS = 4, LAST_STEP = 12 };

static struct folding_memory memory;

typedef void step_check(const struct record *original, const struct record *shrunk, unsigned step);

static void check_every_step_of_random_records(step_check *check)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct record original = plausible_record(), shrunk = copy_of_record(&original);
        for (unsigned step = 0; step <= LAST_STEP; step++) {
            assert_true(record_shrink(&shrunk, step, &memory));
            check(&original, &shrunk, step);
        }
        assert_false(record_shrink(&shrunk, LAST_STEP + 1, &memory));
        free_record(&original);
        free_record(&shrunk);
    }
}

static void check_reading(const struct record *original, const struct record *shrunk, unsigned step)
{
    assert_reads_back(shrunk);
    assert_int_equal(shrunk->process.rows->flags,
                     original->process.rows->flags |
                         (step < SLICE_STEPS ? 0 : PROCESS_KEYS_FOLDED));
}

static void every_step_leaves_a_record_that_reads_back(void **state)
{
    check_every_step_of_random_records(check_reading);
}

static uint64_t column_total(const struct record *record, enum section section, size_t column)
{
    uint64_t total = 0;
    for (size_t position = 0; position < record->sections[section].count; position++)
        total += *number_at(row_at(record, section, position), column);
    return total;
}

static bool is_given_up_by(const struct schema *schema, unsigned step)
{
    return (schema->given_up == GIVEN_UP_BEFORE_FOLDING && step >= SLICE_STEPS) ||
           (schema->given_up == GIVEN_UP_LAST && step == LAST_STEP);
}

/* Not where rows overlap, as those of nested regions do, or go with the slices. */
static bool has_totals(enum section section)
{
    for (size_t column = 0; column < schemas[section].field_count; column++) {
        const struct field *field = &schemas[section].fields[column];
        if (field->includes_children || field->refers_to == SECTION_SLICES)
            return false;
    }
    return section != SECTION_REGIONS && section != SECTION_SLICES;
}

static void check_totals(const struct record *original, const struct record *shrunk, unsigned step)
{
    for (int section = 0; section < SECTION_COUNT; section++) {
        const struct schema *schema = &schemas[section];
        if (is_given_up_by(schema, step)) {
            assert_int_equal(shrunk->sections[section].count, 0);
            continue;
        }
        if (!has_totals(section))
            continue;
        if (!rows_can_be_merged(schema))
            assert_int_equal(shrunk->sections[section].count, original->sections[section].count);
        for (size_t column = 0; column < schema->field_count; column++)
            if (schema->fields[column].role == ROLE_SUM)
                assert_int_equal(column_total(shrunk, section, column),
                                 column_total(original, section, column));
    }
}

static void a_table_keeps_its_totals_until_it_is_given_up(void **state)
{
    check_every_step_of_random_records(check_totals);
}

static struct call_row total_of_function(const struct record *record, const char *function)
{
    struct call_row total = {0};
    FOR_ROWS (call, record->calls)
        if (strcmp(record->sites.rows[call->site].function, function) == 0) {
            total.calls += call->calls;
            total.time_ns += call->time_ns;
            total.bytes_sent += call->bytes_sent;
            total.bytes_received += call->bytes_received;
        }
    return total;
}

static void check_functions(const struct record *original, const struct record *shrunk,
                            unsigned step)
{
    FOR_ROWS (site, original->sites) {
        struct call_row before = total_of_function(original, site->function);
        struct call_row after = total_of_function(shrunk, site->function);
        assert_memory_equal(&before, &after, sizeof before);
    }
}

static void each_function_keeps_its_calls_time_and_bytes(void **state)
{
    check_every_step_of_random_records(check_functions);
}

static void check_regions(const struct record *original, const struct record *shrunk, unsigned step)
{
    const struct region_row *rows = shrunk->regions.rows;
    uint64_t calls_before = 0, calls_after = 0, inner_ns[RANDOM_ROWS_MAX] = {0};
    for (size_t i = shrunk->regions.count; i-- > 0;) {
        calls_before += original->regions.rows[i].calls;
        calls_after += rows[i].calls;
        assert_int_equal(rows[i].time_ns, rows[i].self_ns + inner_ns[i]);
        if (rows[i].kind == REGION_NESTED)
            inner_ns[rows[i].parent] += rows[i].time_ns;
    }
    assert_int_equal(calls_after, calls_before);
    size_t column = offsetof(struct region_row, overlapped_mpi_ns) / FIELD_BYTES;
    assert_int_equal(column_total(shrunk, SECTION_REGIONS, column),
                     column_total(original, SECTION_REGIONS, column));
    assert_memory_equal(&rows[0], &original->regions.rows[0], sizeof rows[0]);
}

static void regions_keep_their_calls_and_add_up_to_the_root(void **state)
{
    check_every_step_of_random_records(check_regions);
}

static uint64_t calls_in_root(const struct record *record)
{
    uint64_t calls = 0;
    FOR_ROWS (call, record->calls)
        if (record->sites.rows[call->site].region == 0)
            calls += call->calls;
    return calls;
}

static void check_calls_in_root(const struct record *original, const struct record *shrunk,
                                unsigned step)
{
    assert_int_equal(calls_in_root(shrunk), calls_in_root(original));
}

static void calls_stay_in_a_region_that_stays(void **state)
{
    check_every_step_of_random_records(check_calls_in_root);
}

/* The share is 1/65,536 at first, and four times as much at each further step. */
static void check_heavy_regions(const struct record *original, const struct record *shrunk,
                                unsigned step)
{
    if (step < SLICE_STEPS || step == LAST_STEP)
        return;
    uint64_t share_ns = original->process.rows->elapsed_ns / (65536 >> 2 * (step - SLICE_STEPS));
    for (size_t i = 1; i < original->regions.count; i++) {
        bool has_its_name = shrunk->regions.rows[i].name == original->regions.rows[i].name;
        assert_int_equal(has_its_name, original->regions.rows[i].time_ns > share_ns);
    }
}

static void just_the_regions_above_the_steps_share_stay(void **state)
{
    check_every_step_of_random_records(check_heavy_regions);
}

static bool is_blank(const struct record *record, enum section section, size_t position)
{
    if (section == SECTION_REGIONS)
        return !record->regions.rows[position].name;
    if (section == SECTION_SITES)
        return !record->sites.rows[position].function;
    const struct frame_row *frame = &record->frames.rows[position];
    return strcmp(frame->label, "(other)") == 0 && frame->parent != position;
}

static void check_references(const struct record *original, const struct record *shrunk,
                             unsigned step)
{
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t column = 0; column < schemas[section].field_count; column++) {
            int target = (int)schemas[section].fields[column].refers_to;
            bool is_foldable =
                target == SECTION_REGIONS || target == SECTION_SITES || target == SECTION_FRAMES;
            if (!is_foldable || target == section)
                continue;
            for (size_t position = 0; position < shrunk->sections[section].count; position++)
                assert_false(is_blank(shrunk, target,
                                      *number_at(row_at(shrunk, section, position), column)));
        }
}

static void nothing_refers_to_a_blanked_row(void **state)
{
    check_every_step_of_random_records(check_references);
}

static void slices_go_from_the_end_and_the_record_says_where(void **state)
{
    struct process_row process = {0};
    struct slice_row slices[16];
    struct slice_sum_row sums[COUNT_OF(slices)];
    for (size_t i = 0; i < COUNT_OF(slices); i++) {
        slices[i] = (struct slice_row){.start_ns = 100 * i, .end_ns = 100 * (i + 1)};
        sums[i] = (struct slice_sum_row){.slice = i};
    }
    struct record record = {.process = {&process, 1}};
    SET_ROWS(record.slices, slices);
    SET_ROWS(record.slice_sums, sums);
    const size_t left[SLICE_STEPS] = {8, 4, 2, 0};
    for (unsigned step = 0; step < SLICE_STEPS; step++) {
        assert_true(record_shrink(&record, step, &memory));
        assert_int_equal(record.slices.count, left[step]);
        assert_int_equal(record.slice_sums.count, left[step]);
        assert_int_equal(process.detail_stopped_ns, 100 * left[step] + 1);
    }
}

static void light_siblings_fold_with_what_is_inside_them(void **state)
{
    enum { ROOT, HEAVY, LIGHT, LIGHTER, INNER, BESIDE };
    struct region_row regions[] = {
        [ROOT] = {.kind = REGION_ROOT, .time_ns = 1000, .name = ""},
        [HEAVY] = {.kind = REGION_NESTED, .calls = 1, .time_ns = 100, .name = "heavy"},
        [LIGHT] = {.kind = REGION_NESTED, .calls = 2, .time_ns = 99, .name = "light"},
        [LIGHTER] = {.kind = REGION_NESTED, .calls = 4, .time_ns = 50, .name = "lighter"},
        [INNER] = {.parent = LIGHTER, .kind = REGION_NESTED, .calls = 8, .time_ns = 40},
        [BESIDE] = {.kind = REGION_OVERLAPPED, .calls = 16, .time_ns = 7, .name = "beside"},
    };
    struct count_row counts[] = {{.region = LIGHT}, {.region = HEAVY}, {.region = INNER}};
    struct record record = {.process = {&(struct process_row){0}, 1}};
    SET_ROWS(record.regions, regions);
    SET_ROWS(record.counts, counts);
    assert_true(record_fold_below(&record, 100, &memory));

    assert_string_equal(regions[HEAVY].name, "heavy");
    assert_string_equal(regions[LIGHT].name, "(other)");
    assert_int_equal(regions[LIGHT].calls, 2 + 4 + 8);
    assert_int_equal(regions[LIGHT].time_ns, 99 + 50);
    assert_string_equal(regions[BESIDE].name, "(other)");
    assert_int_equal(regions[BESIDE].time_ns, 7);
    assert_int_equal(record.counts.count, 1);
    assert_int_equal(counts[0].region, HEAVY);
}

static void a_functions_light_sites_become_one_that_keeps_its_number(void **state)
{
    struct region_row regions[] = {{.kind = REGION_ROOT}};
    struct site_row sites[] = {
        {.address_kind = ADDRESS_RETURN, .offset = 10, .number = 0, .function = "MPI_Recv"},
        {.address_kind = ADDRESS_RETURN, .offset = 20, .number = 1, .function = "MPI_Send"},
        {.address_kind = ADDRESS_RETURN, .offset = 30, .number = 2, .function = "MPI_Send"},
    };
    struct call_row calls[] = {
        {.site = 0, .size_class = 1, .calls = 1, .time_ns = 60},
        {.site = 0, .size_class = 2, .calls = 1, .time_ns = 60},
        {.site = 1, .calls = 2, .time_ns = 5},
        {.site = 2, .calls = 4, .time_ns = 6},
    };
    struct record record = {.process = {&(struct process_row){0}, 1}};
    SET_ROWS(record.regions, regions);
    SET_ROWS(record.sites, sites);
    SET_ROWS(record.calls, calls);
    assert_true(record_fold_below(&record, 100, &memory));

    assert_int_equal(sites[0].offset, 10);
    assert_int_equal(sites[1].address_kind, ADDRESS_NONE);
    assert_int_equal(sites[1].number, 1); /* or a trace's calls of site 0 would get its name */
    assert_int_equal(record.calls.count, 3);
    assert_int_equal(calls[2].site, 1);
    assert_int_equal(calls[2].calls, 2 + 4);
}

static void a_frame_stays_for_the_samples_below_it(void **state)
{
    enum { MAIN, HOT, COLD, COLDER };
    struct region_row regions[] = {{.kind = REGION_ROOT}};
    struct frame_row frames[] = {[MAIN] = {.label = "main"},
                                 [HOT] = {.parent = MAIN, .label = "hot"},
                                 [COLD] = {.parent = MAIN, .label = "cold"},
                                 [COLDER] = {.parent = HOT, .label = "colder"}};
    struct sample_row samples[] = {{.frame = HOT, .samples = 1, .time_ns = 100},
                                   {.frame = COLD, .samples = 2, .time_ns = 20},
                                   {.frame = COLDER, .samples = 4, .time_ns = 10}};
    struct record record = {.process = {&(struct process_row){0}, 1}};
    SET_ROWS(record.regions, regions);
    SET_ROWS(record.frames, frames);
    SET_ROWS(record.samples, samples);
    assert_true(record_fold_below(&record, 100, &memory));

    assert_string_equal(frames[MAIN].label, "main");
    assert_string_equal(frames[HOT].label, "hot");
    assert_int_equal(record.samples.count, 2);
    assert_string_equal(frames[samples[1].frame].label, "(other)");
    assert_int_equal(samples[1].samples, 2 + 4);
}

static void the_last_step_fits_however_many_keys_there_were(void **state)
{
    enum { KEYS = 5000, SMALL_BYTES = 1000 };
    static struct region_row regions[KEYS];
    static struct site_row sites[KEYS];
    static struct call_row calls[KEYS];
    static struct frame_row frames[KEYS];
    static struct sample_row samples[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        uint64_t time_ns = random_below(NS_PER_SECOND), offset = random_below(UINT32_MAX);
        regions[i] =
            (struct region_row){.kind = i ? REGION_NESTED : REGION_ROOT, .time_ns = time_ns};
        sites[i] = (struct site_row){.region = i, .offset = offset, .function = "MPI_Send"};
        calls[i] = (struct call_row){.site = i, .calls = 1, .time_ns = time_ns};
        frames[i] = (struct frame_row){.parent = i / 2, .offset = offset};
        samples[i] = (struct sample_row){.region = i, .frame = i, .time_ns = time_ns};
    }
    struct record record = {.process = {&(struct process_row){.elapsed_ns = NS_PER_SECOND}, 1},
                            .threads = {&(struct thread_row){0}, 1},
                            .modules = {&(struct module_row){0}, 1}};
    SET_ROWS(record.regions, regions);
    SET_ROWS(record.sites, sites);
    SET_ROWS(record.calls, calls);
    SET_ROWS(record.frames, frames);
    SET_ROWS(record.samples, samples);

    assert_true(assert_reads_back(&record) > 100 * SMALL_BYTES);
    for (unsigned step = 0; step <= LAST_STEP; step++)
        assert_true(record_shrink(&record, step, &memory));
    assert_true(assert_reads_back(&record) < SMALL_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_leaves_a_record_that_reads_back),
        cmocka_unit_test(a_table_keeps_its_totals_until_it_is_given_up),
        cmocka_unit_test(each_function_keeps_its_calls_time_and_bytes),
        cmocka_unit_test(regions_keep_their_calls_and_add_up_to_the_root),
        cmocka_unit_test(calls_stay_in_a_region_that_stays),
        cmocka_unit_test(just_the_regions_above_the_steps_share_stay),
        cmocka_unit_test(nothing_refers_to_a_blanked_row),
        cmocka_unit_test(slices_go_from_the_end_and_the_record_says_where),
        cmocka_unit_test(light_siblings_fold_with_what_is_inside_them),
        cmocka_unit_test(a_functions_light_sites_become_one_that_keeps_its_number),
        cmocka_unit_test(a_frame_stays_for_the_samples_below_it),
        cmocka_unit_test(the_last_step_fits_however_many_keys_there_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
