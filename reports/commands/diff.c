#include <math.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/commands/longest_time.h"
#include "reports/html/page.h"
#include "reports/render/render.h"
#include "reports/symbols/function_names.h"

static const struct kind {
    const char *name, *name_column, *time_column;
    const struct view *view;
} kinds[] = {
    {.name = "region", .view = &regions_view, .name_column = "region", .time_column = "time_s"},
    {.name = "function",
     .view = &hotspots_view,
     .name_column = "function",
     .time_column = "self_s"},
    {.name = "mpi", .view = &mpi_view, .name_column = "function", .time_column = "time_s"},
};

enum { OLD, NEW, SIDES };

struct side {
    struct run run;
    struct analysis analysis;
    const struct table *summary;
};

struct change {
    struct change_key {
        const char *kind, *name;
    } key;
    struct value seconds[SIDES];
};

static void read_side(struct side *side, char **path, const struct query *query)
{
    run_open(&side->run, path, 1);
    side->analysis =
        (struct analysis){.run = &side->run, .query = query, .tolerates_no_region = true};
    side->summary = analysis_table(&side->analysis, &summary_view);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        analysis_table(&side->analysis, kinds[i].view);
    analysis_run(&side->analysis);
}

static struct value fact(const struct side *side, const char *column)
{
    return table_first(side->summary, column);
}

/* The sides on which a text occurs. */
struct presence {
    const char *key;
    bool on[SIDES];
    const char *module[SIDES]; /* of a function: the first that has it */
    bool is_in_several_modules;
    bool has_qualified_form[SIDES];
};

struct sampled {
    struct map functions, modules;
};

static struct presence *presence_of(struct map *map, const char *text)
{
    return map_obtain(map, &text);
}

static void note_functions(struct sampled *sampled, struct side *side, int which)
{
    const struct table *table = analysis_table(&side->analysis, &hotspots_view);
    FOR_ROWS (row, table->rows) {
        const char *name = table_text(table, row, "function");
        const char *module = table_text(table, row, "module");
        const char *short_name = function_name_unqualified(name);
        struct presence *function = presence_of(&sampled->functions, name);
        function->on[which] = true;
        presence_of(&sampled->modules, module)->on[which] = true;
        presence_of(&sampled->functions, short_name)->has_qualified_form[which] |=
            short_name != name;
        if (!module || table_number(table, row, "self_s") <= 0)
            continue;
        function->is_in_several_modules |=
            function->module[which] && function->module[which] != module;
        function->module[which] = module;
    }
}

/* A function is named by what tells it from its namesakes in its own binary. So where only one of
 * the two builds has namesakes, all go by the short name; and those in other libraries are told
 * apart here. */
static const char *comparable_name(struct sampled *sampled, const char *name, const char *module,
                                   int which)
{
    int other = which == OLD ? NEW : OLD;
    const struct presence *unqualified =
        presence_of(&sampled->functions, function_name_unqualified(name));
    if (unqualified->on[other] && !unqualified->on[which] &&
        !unqualified->has_qualified_form[other])
        name = unqualified->key;
    return module && presence_of(&sampled->functions, name)->is_in_several_modules &&
                   presence_of(&sampled->modules, module)->on[other]
               ? intern_format("%s (%s)", name, module)
               : name;
}

static void collect_times(struct map *changes, struct sampled *sampled, struct side *side,
                          int which)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const struct table *table = analysis_table(&side->analysis, kind->view);
        FOR_ROWS (row, table->rows) {
            double seconds = table_number(table, row, kind->time_column);
            if (seconds <= 0)
                continue;
            const char *name = table_text(table, row, kind->name_column);
            if (kind->view == &hotspots_view)
                name = comparable_name(sampled, name, table_text(table, row, "module"), which);
            struct change *change = map_obtain(changes, &(struct change_key){kind->name, name});
            change->seconds[which] = real_value(number_of(change->seconds[which]) + seconds);
        }
    }
}

static struct value relative_change(const struct value seconds[SIDES])
{
    return value_if(
        seconds[NEW].type != VALUE_NULL,
        ratio_value(number_of(seconds[NEW]) - number_of(seconds[OLD]), number_of(seconds[OLD])));
}

static void add_change(struct sheet *sheet, const struct change *change, double weight)
{
    SHEET_ADD(sheet, &(struct key){0}, weight, text_value(change->key.kind),
              text_value(change->key.name), change->seconds[OLD], change->seconds[NEW],
              relative_change(change->seconds));
}

/* NULL if the two can be held against a threshold. */
static const char *why_incomparable(const struct side sides[SIDES], const char *region)
{
    for (int i = 0; i < SIDES; i++) {
        if (!fact(&sides[i], "complete").integer)
            return intern_format("%s is incomplete", sides[i].run.path);
        if (region && !sides[i].analysis.found_region)
            return intern_format("%s has no region '%s'", sides[i].run.path, region);
    }
    double old_ranks = number_of(fact(&sides[OLD], "ranks")),
           new_ranks = number_of(fact(&sides[NEW], "ranks"));
    return old_ranks != new_ranks
               ? intern_format("the rank counts differ (%.0f and %.0f)", old_ranks, new_ranks)
               : NULL;
}

static struct change fill_table(struct table *table, struct side sides[SIDES],
                                const struct query *query)
{
    static const struct column columns[] = {
        {"kind"}, {"name"}, {"old_s", SECONDS}, {"new_s", SECONDS}, {"change", CHANGE}};
    struct sheet sheet = {.query = query, .table = table};
    SHEET_BEGIN(&sheet, columns);
    struct change longest = {{"total", query->region ? query->region : WHOLE_PROGRAM}};
    struct map changes = MAP_OF(struct change);
    struct sampled sampled = {MAP_OF(struct presence), MAP_OF(struct presence)};
    for (int i = 0; i < SIDES; i++)
        note_functions(&sampled, &sides[i], i);
    for (int i = 0; i < SIDES; i++) {
        longest.seconds[i] = longest_time(&sides[i].analysis);
        collect_times(&changes, &sampled, &sides[i], i);
        FOR_ROWS (note, sides[i].analysis.notes.list)
            notes_add(&table->notes, "%s run: %s", i == OLD ? "Old" : "New", *note);
    }
    add_change(&sheet, &longest, INFINITY);
    FOR_ROWS (item, changes.items) {
        const struct change *change = *item;
        add_change(&sheet, change,
                   fabs(number_of(change->seconds[NEW]) - number_of(change->seconds[OLD])));
    }
    sheet_sort(&sheet);
    map_clear(&changes);
    map_clear(&sampled.functions);
    map_clear(&sampled.modules);
    notes_add(&table->notes, "The total is the longest rank's collected time; the other rows are "
                             "sums over ranks, and n/a where a run lacks them.");
    return longest;
}

static int judge(struct value change, double limit_percent, const char *obstacle)
{
    if (obstacle || change.type == VALUE_NULL) {
        tell("cannot apply --fail-above: %s",
             obstacle ? obstacle : "the old run collected no time");
        return STATUS_INCOMPARABLE;
    }
    if (100 * change.real <= limit_percent)
        return STATUS_DONE;
    tell("the new run takes %.1f%% longer, past the limit of %g%%", 100 * change.real,
         limit_percent);
    return STATUS_SLOWER;
}

int command_diff(const struct arguments *arguments)
{
    const struct query *query = &arguments->query;
    if (arguments->paths.count != SIDES)
        fail(STATUS_USAGE, "diff takes two runs: hpcreport diff OLD NEW");
    struct side sides[SIDES];
    for (int i = 0; i < SIDES; i++)
        read_side(&sides[i], &arguments->paths.rows[i], query);
    bool has_limit = arguments->fail_above_percent >= 0;
    if (query->region && !has_limit && !sides[OLD].analysis.found_region &&
        !sides[NEW].analysis.found_region)
        fail(STATUS_USAGE, "neither run has a region named '%s'", query->region);

    struct table table = {0};
    struct change longest = fill_table(&table, sides, query);
    const char *obstacle = why_incomparable(sides, query->region);
    if (obstacle)
        notes_add(&table.notes, "Compare with care: %s.", obstacle);
    FILE *stream = output_file_open(arguments->output);
    if (arguments->format == FORMAT_HTML)
        page_write_comparison(
            stream, "diff",
            intern_format("%s against %s", sides[NEW].run.path, sides[OLD].run.path), &table, NULL);
    else
        render(stream, &table, arguments->format, arguments->top);
    output_file_commit(stream);
    table_free(&table);
    for (int i = 0; i < SIDES; i++) {
        analysis_free(&sides[i].analysis);
        run_close(&sides[i].run);
    }
    fflush(stdout);
    return has_limit
               ? judge(relative_change(longest.seconds), arguments->fail_above_percent, obstacle)
               : STATUS_DONE;
}
