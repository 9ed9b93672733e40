/* Gathers the findings that the other views make, largest saving first. */
#include "reports/views/all_views.h"

static void name_parts(const struct query *query, view_choices *parts)
{
    ARRAY_PUSH(*parts, (struct view_choice){.view = &summary_view});
    for (const struct view *const *view = views; *view; view++)
        for (const struct view_choice *need = (*view)->findings.needs; need && need->view; need++)
            ARRAY_PUSH(*parts, *need);
}

static void finish(struct sheet *sheet)
{
    struct finder finder = finder_begin(sheet, sheet_part(sheet, &summary_view));
    for (const struct view *const *view = views; *view; view++)
        if ((*view)->findings.find)
            (*view)->findings.find(&finder);
    sheet_sort(sheet);
    if (sheet->table->rows.count)
        notes_add(&sheet->table->notes, "Savings are estimates, and may overlap.");
}

const struct view findings_view = {
    .name = "findings",
    .help = "what is worth fixing, by the time that it would save",
    .options = WHOLE_JOB_ONLY | ALSO_BY_PROGRAM,
    .finish = finish,
    .name_parts = name_parts,
    .page = PAGE_PARTS({.name = "findings", .scopes = OF_JOB | OF_REGION}),
};
