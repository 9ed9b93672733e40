#include "reports/fold/profile.h"
#include "src/format/addresses.h"
#include "tests/unit/records.h"

/* A binary whose symbols have been read stays open until the process ends. */
EXPORTED const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

/* An address is told here by its reference to a module, and not by the marks under test. Each gets
 * an offset of its own, counting from 1 without gaps. Returns how many there are. */
static uint64_t number_the_addresses(struct record *record)
{
    uint64_t count = 0;
    for (int section = 0; section < SECTION_COUNT; section++)
        for (size_t column = 0; column < schemas[section].field_count; column++) {
            const struct field *field = &schemas[section].fields[column];
            if (field->refers_to != SECTION_MODULES || section == SECTION_SYMBOLS)
                continue;
            for (size_t position = 0; position < record->sections[section].count; position++) {
                uint64_t *module = number_at(row_at(record, section, position), column);
                module[0] = 1;
                module[1] = ++count;
                if (field->starts_address != OF_DATA)
                    module[-1] = ADDRESS_EXACT;
            }
        }
    return count;
}

/* What a merge stores is what was resolved, and the module is this test's own program. */
static void a_merge_resolves_every_address_in_every_table(void **state)
{
    static const struct query everything;
    struct record record = plausible_record();
    struct record tables = record;
    struct module_row modules[RANDOM_ROWS_MAX];
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        modules[i] = (struct module_row){.path = "/proc/self/exe", .build_id = ""};
    SET_ROWS(record.modules, modules);
    struct sample_row samples[RANDOM_ROWS_MAX];
    for (size_t i = 0; i < record.frames.count; i++) {
        record.frames.rows[i].label = "";
        samples[i] = (struct sample_row){.frame = i, .samples = 1};
    }
    record.samples.rows = samples;
    record.samples.count = record.frames.count;
    uint64_t address_count = number_the_addresses(&record);

    struct profile profile = {0};
    profile_load(&profile, &record, &everything);
    profile_resolve_all(&profile);
    struct record stored = {0};
    symbols_export(&stored);

    assert_true(address_count > record.sites.count + record.frames.count);
    for (uint64_t offset = 1; offset <= address_count; offset++) {
        bool is_stored = false;
        FOR_ROWS (symbol, stored.symbols)
            is_stored = is_stored || symbol->offset == offset;
        assert_true(is_stored);
    }
    profile_free(&profile);
    free_record(&stored);
    free_record(&tables);
}

static void only_a_tail_call_has_a_callee(void **state)
{
    struct site_row site = {
        .address_kind = ADDRESS_RETURN, .module = 3, .offset = 40, .function = "MPI_Send"};
    struct row_address address = row_code_address(SECTION_SITES, &site);
    assert_int_equal(address.kind, ADDRESS_RETURN);
    assert_int_equal(address.module, 3);
    assert_int_equal(address.offset, 40);
    assert_null(address.callee);

    site.address_kind = ADDRESS_TAIL_CALL;
    assert_string_equal(row_code_address(SECTION_SITES, &site).callee, "MPI_Send");
    struct parallel_row construct = {.address_kind = ADDRESS_TAIL_CALL};
    assert_string_equal(row_code_address(SECTION_PARALLEL, &construct).callee, "fork_call");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_resolves_every_address_in_every_table),
        cmocka_unit_test(only_a_tail_call_has_a_callee),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
