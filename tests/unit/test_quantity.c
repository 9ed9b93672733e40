#include "src/common/quantity.h"
#include "tests/unit/unit.h"

struct example {
    const char *text;
    double value;
};

static void assert_read(const struct quantity *quantity, const struct example *examples)
{
    for (double value = 0; examples->text; examples++)
        if (!quantity_parse(quantity, examples->text, &value) || value != examples->value)
            fail_msg("'%s' gave %.17g", examples->text, value);
}

static void assert_refused(const struct quantity *quantity, const char *const *texts)
{
    for (double value; *texts; texts++)
        if (quantity_parse(quantity, *texts, &value))
            fail_msg("'%s' gave %.17g", *texts, value);
}

static void times_take_units(void **state)
{
    assert_read(&quantity_seconds, (struct example[]){{"10", 10},
                                                      {"1e3", 1000},
                                                      {"10s", 10},
                                                      {" 10 S", 10},
                                                      {"100ms", 0.1},
                                                      {"1000us", 0.001},
                                                      {".5min", 30},
                                                      {"2m", 120},
                                                      {"2 Hours", 7200},
                                                      {"1h30m", 5400},
                                                      {"1h 30min 5s", 5405},
                                                      {"1d", 86400},
                                                      {"01:30:00", 5400},
                                                      {"90:00", 5400},
                                                      {"0:00:01.5", 1.5},
                                                      {"1-02:00:00", 93600},
                                                      {0}});
    assert_read(
        &quantity_milliseconds,
        (struct example[]){{"2", 2}, {"10us", 0.01}, {"10\xc2\xb5s", 0.01}, {"1s", 1000}, {0}});
}

static void sizes_take_units(void **state)
{
    assert_read(&quantity_megabytes, (struct example[]){{"200", 200},
                                                        {"200MB", 200},
                                                        {"200 mb", 200},
                                                        {"200M", 200},
                                                        {"2G", 2000},
                                                        {"1.5GB", 1500},
                                                        {"500kB", 0.5},
                                                        {"1TB", 1e6},
                                                        {"1MiB", 1.048576},
                                                        {"1gi", 1073.741824},
                                                        {"20000B", 0.02},
                                                        {0}});
}

static void the_rest_is_refused(void **state)
{
    assert_refused(&quantity_seconds,
                   (const char *[]){"",    "s",       "10x",    "10MB",    "-1s",   "1,5s", "inf",
                                    "nan", "0x10",    "1h30",   "30m1h",   "1s1s",  "1:60", "1:",
                                    ":30", "1:2:3:4", "1.5:30", "1-02:00", "1:30s", "1 2",  NULL});
    assert_refused(&quantity_megabytes,
                   (const char *[]){"10s", "1:30", "1G500M", "MB", "2MBs", NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_take_units),
        cmocka_unit_test(sizes_take_units),
        cmocka_unit_test(the_rest_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
