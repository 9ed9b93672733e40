#include "reports/base/rank_set.h"
#include "reports/render/terminal.h"
#include "reports/symbols/function_names.h"
#include "src/common/text.h"
#include "tests/unit/unit.h"

static void lists_ignore_spaces_and_empty_items(void **state)
{
    const char *list = " a b ,,c\\,d,\r\n";
    char item[16];
    assert_true(text_next_item(&list, item, sizeof item));
    assert_string_equal(item, "a b");
    assert_true(text_next_item(&list, item, sizeof item));
    assert_string_equal(item, "c,d");
    assert_false(text_next_item(&list, item, sizeof item));
}

static void only_printable_utf8_passes(void **state)
{
    assert_string_equal(printable("\xc3\xaf \xe2\x82\xac \xf0\x9f\x99\x82"),
                        "\xc3\xaf \xe2\x82\xac \xf0\x9f\x99\x82");
    assert_string_equal(printable("\x1b\x7f\xc2\x9b"), "\\x1b\\x7f\\xc2\\x9b");
    assert_string_equal(printable("\xc0\xaf\xed\xa0\x80\xe2\x82"),
                        "\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
}

static void shortening_keeps_characters_whole(void **state)
{
    assert_string_equal(shortened("\xc3\xa4\xc3\xa4-middle-\xc3\xb6\xc3\xb6\xc3\xb6", 6),
                        "\xc3\xa4..\xc3\xb6\xc3\xb6\xc3\xb6");
}

static void the_nearest_names_come_first(void **state)
{
    struct suggestions suggestions = {.typed = "papi_tot_cyx"};
    const char *names[] = {"far away", "PAPI_TOT_INS", "PAPI_TOT_CYC", "cpu-time"};
    char text[64];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggestions_offer(&suggestions, names[i]);
    suggestions_format(&suggestions, text, sizeof text);
    assert_string_equal(text, "PAPI_TOT_CYC or PAPI_TOT_INS");
}

static void rank_sets_read_as_they_are_written(void **state)
{
    struct rank_set set = {0};
    assert_null(rank_set_parse(&set, "0 - 3, 8"));
    assert_true(rank_set_has(&set, 3) && !rank_set_has(&set, 4) && rank_set_has(&set, 8));
    rank_set_add(&set, 9, 9);
    assert_string_equal(rank_set_subject(&set), "Ranks 0-3,8-9");
    assert_string_equal(rank_set_parse(&set, "1,-2"), "-2");
    free(set.ranges.rows);
}

static const char *name_of_symbol(const char *symbol)
{
    return function_name(symbol_split(symbol).base);
}

static void functions_are_named_as_in_the_source(void **state)
{
    assert_string_equal(name_of_symbol("_ZN9LAMMPS_NS9PairLJCut7computeEii.cold"),
                        "LAMMPS_NS::PairLJCut::compute");
    assert_string_equal(name_of_symbol("__mesh_MOD_refine.constprop.0"), "mesh::refine");
    assert_string_equal(name_of_symbol("solve._omp_fn.3"), "solve");
    assert_true(symbol_split("solve._omp_fn.3").is_outlined);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_ignore_spaces_and_empty_items),
        cmocka_unit_test(only_printable_utf8_passes),
        cmocka_unit_test(shortening_keeps_characters_whole),
        cmocka_unit_test(the_nearest_names_come_first),
        cmocka_unit_test(rank_sets_read_as_they_are_written),
        cmocka_unit_test(functions_are_named_as_in_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
