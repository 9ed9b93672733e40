/* Asking a table for its columns by name. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reports/analysis/sheet.h"
#include "reports/render/render.h"
#include "tests/unit/unit.h"

static struct table make_table(uint64_t rows)
{
    static const struct column columns[] = {
        {"secret", PLAIN, PRIVATE}, {"calls"}, {"unwanted", PLAIN, OMITTED}, {"bytes"}};
    struct table table = {0};
    struct query query = {0};
    struct sheet sheet = {.query = &query, .table = &table};
    SHEET_BEGIN(&sheet, columns);
    for (uint64_t i = 0; i < rows; i++)
        SHEET_ADD(&sheet, &(struct key){0}, 0, integer_value(1), integer_value(2), integer_value(3),
                  integer_value(4));
    return table;
}

static void private_columns_can_be_read_and_omitted_ones_are_null(void **state)
{
    struct table table = make_table(1);
    assert_int_equal(table_first(&table, "secret").integer, 1);
    assert_int_equal(table_first(&table, "calls").integer, 2);
    assert_int_equal(table_first(&table, "bytes").integer, 4);
    assert_int_equal(table_first(&table, "unwanted").type, VALUE_NULL);
    assert_int_equal(table_first(&table, "rank").type, VALUE_NULL);
    table_free(&table);
}

static void neither_is_printed(void **state)
{
    struct table table = make_table(1);
    char text[100] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    render_csv(stream, &table);
    fclose(stream);
    assert_string_equal(text, "calls,bytes\n2,4\n");
    table_free(&table);
}

enum question { VALUE, NUMBER, TEXT, FIRST, SUM };

static void ask(enum question question, const struct table *table, const char *column)
{
    switch (question) {
    case VALUE:
        table_value(table, table->rows.rows, column);
        break;
    case NUMBER:
        table_number(table, table->rows.rows, column);
        break;
    case TEXT:
        table_text(table, table->rows.rows, column);
        break;
    case FIRST:
        table_first(table, column);
        break;
    case SUM:
        table_sum(table, column);
    }
}

static void assert_fatal(enum question question, uint64_t rows)
{
    struct table table = make_table(rows);
    int channel[2], status;
    assert_int_equal(pipe(channel), 0);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(channel[1], STDERR_FILENO);
        ask(question, &table, "call");
        _exit(0);
    }
    close(channel[1]);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    char message[200] = "";
    assert_true(read(channel[0], message, sizeof message - 1) > 0);
    assert_non_null(strstr(message, "no column named 'call'"));
    close(channel[0]);
    table_free(&table);
}

static void an_unknown_column_is_fatal(void **state)
{
    for (enum question question = VALUE; question <= SUM; question++)
        assert_fatal(question, 1);
}

static void it_is_fatal_without_rows_too(void **state)
{
    assert_fatal(FIRST, 0);
    assert_fatal(SUM, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(private_columns_can_be_read_and_omitted_ones_are_null),
        cmocka_unit_test(neither_is_printed),
        cmocka_unit_test(an_unknown_column_is_fatal),
        cmocka_unit_test(it_is_fatal_without_rows_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
