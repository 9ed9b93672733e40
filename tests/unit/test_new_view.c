/* A view that has only a name, columns and a fold. This file's list takes the place of
 * all_views.c's. */
#include "reports/html/parts.h"
#include "tests/unit/synthetic_run.h"

static void add(struct fold *fold, struct profile *profile)
{
    FOR_ROWS (mark, profile->record->marks)
        fold_row(fold, profile, NULL, (struct key){.text = {intern(mark->name)}});
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {{"mark"}, {"ranks"}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, 0, text_value(row->key.text[0]), integer_value(row->ranks));
}

static const struct view marks_view = {
    .name = "marks", .sections = {.marks = true}, .add = add, .finish = finish};

const struct view *const views[] = {&marks_view, NULL};

static void assert_json(json_t *json, const char *truth)
{
    char *text = json_dumps(json, JSON_COMPACT);
    assert_says(text, truth);
    free(text);
    json_decref(json);
}

static void it_gets_a_section_of_the_page(void **state)
{
    struct job *job = job_begin(2, MS);
    for (uint64_t rank = 0; rank < job->ranks; rank++)
        ADD_ROW(job->records[rank].marks, .name = "halfway");
    job_table(job, (struct view_choice){.view = &marks_view});
    assert_json(
        parts_tables(&job->analysis, OF_JOB),
        "{\"marks\":{\"columns\":[[\"mark\",\"\"],[\"ranks\",\"\"]],\"rows\":[[0,\"halfway\",2]]");
    assert_json(parts_layout(), "\"name\":\"marks\",\"section\":\"Marks\"");
    assert_json(parts_layout(), "\"isHiddenIfEmpty\":true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gets_a_section_of_the_page),
    };
    return cmocka_run_group_tests(tests, NULL, job_end);
}
