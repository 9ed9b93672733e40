#include "reports/html/parts.h"

#include <ctype.h>

#include "reports/html/page.h"
#include "reports/views/all_views.h"

/* There are many narrowed tables, so each gets only this part of the job's rows. */
enum { NARROWED_ONE_IN = 8 };

struct part {
    struct view_choice choice;
    struct page_part described;
};

typedef ARRAY_OF(struct part) parts;

static const char *capitalised(const char *text)
{
    return intern_format("%c%s", toupper((unsigned char)text[0]), text + 1);
}

static struct page_part default_part(const struct view *view)
{
    return (struct page_part){
        .name = view->name,
        .scopes = OF_ANY,
        .rows_max = USUAL_PAGE_ROWS,
        .section = capitalised(view->name),
        .lead = view->help ? intern_format("%s.", capitalised(view->help)) : NULL,
        .is_hidden_if_empty = true,
    };
}

/* Those that have a table for any of these scopes. The caller frees the array. */
static parts list_parts(unsigned scopes)
{
    parts all = {0};
    for (const struct view *const *each = views; *each; each++) {
        const struct view *view = *each;
        if (view->options & NOT_ON_PAGE)
            continue;
        if (!view->page)
            ARRAY_PUSH(all, (struct part){{.view = view}, default_part(view)});
        for (const struct page_part *own = view->page; own && own->name; own++)
            ARRAY_PUSH(all, (struct part){{.view = view, .by = own->by}, *own});
    }
    KEEP_ROWS(part, all, part->described.scopes & scopes);
    return all;
}

void parts_ask(struct analysis *analysis, enum scope scope)
{
    parts all = list_parts(scope);
    FOR_ROWS (part, all)
        analysis_ask(analysis, part->choice);
    free(all.rows);
}

json_t *parts_tables(struct analysis *analysis, enum scope scope)
{
    json_t *tables = json_object();
    parts all = list_parts(scope);
    FOR_ROWS (part, all) {
        const struct page_part *described = &part->described;
        struct table table = *analysis_ask(analysis, part->choice);
        if (described->count_leading_rows)
            table.rows.count = described->count_leading_rows(&table);
        size_t most = scope == OF_JOB ? described->rows_max : described->rows_max / NARROWED_ONE_IN;
        json_object_set_new(tables, described->name, page_table(&table, most, described->left_out));
    }
    free(all.rows);
    return tables;
}

static json_t *json_of_columns(const struct page_column *columns)
{
    static const char *const colours[] = {
        [NO_BAR] = NULL, [BAR_OF_WORK] = "var(--useful)", [BAR_OF_WAIT] = "var(--mpi)"};
    if (!columns)
        return json_null();
    json_t *array = json_array();
    for (const struct page_column *column = columns; column->name; column++)
        json_array_append_new(array, json_pack("{ss ss ss?}", "key", column->name, "title",
                                               column->title, "bar", colours[column->bar]));
    return array;
}

json_t *parts_layout(void)
{
    json_t *layout = json_array();
    parts all = list_parts(OF_ANY);
    FOR_ROWS (part, all) {
        const struct page_part *described = &part->described;
        if (!described->section)
            continue;
        // clang-format off
        json_array_append_new(layout, json_pack("{ss ss ss? ss? so ss? sb sb}",
            "name", described->name,
            "section", described->section,
            "lead", described->lead,
            "title", described->title,
            "columns", json_of_columns(described->columns),
            "ifEmpty", described->if_empty,
            "isHiddenIfEmpty", described->is_hidden_if_empty,
            "hidesNotes", described->hides_notes));
        // clang-format on
    }
    free(all.rows);
    return layout;
}
