#include <sys/stat.h>

#include "reports/base/output_file.h"
#include "reports/base/status.h"
#include "reports/commands/commands.h"
#include "reports/commands/longest_time.h"
#include "reports/html/page.h"
#include "reports/render/render.h"
#include "reports/render/terminal.h"

/* A region has stopped scaling once it gains less than this part of what more ranks should bring,
 * and matters if it takes this part of the largest run. */
#define STALLED_BELOW 0.7
#define MATTERS_FROM 0.05

struct point {
    struct run run;
    struct analysis analysis;
    const struct table *summary, *regions;
    double ranks, seconds;
};

typedef ARRAY_OF(struct point *) points;

static struct value fact(const struct point *point, const char *column)
{
    return table_first(point->summary, column);
}

static void add_point(points *all, const char *path, const struct query *query)
{
    struct point *point = xcalloc(1, sizeof *point);
    run_open(&point->run, (char *[]){(char *)path}, 1);
    point->analysis = (struct analysis){.run = &point->run, .query = query};
    point->summary = analysis_table(&point->analysis, &summary_view);
    point->regions = analysis_table(&point->analysis, &regions_view);
    analysis_run(&point->analysis);
    point->ranks = number_of(
        fact(point, query->program || query->ranks.ranges.count ? "ranks" : "ranks_expected"));
    point->seconds = number_of(longest_time(&point->analysis));
    ARRAY_PUSH(*all, point);
}

static int by_ranks(const void *a, const void *b)
{
    const struct point *x = *(struct point *const *)a, *y = *(struct point *const *)b;
    return x->ranks != y->ranks ? COMPARE(x->ranks, y->ranks) : strcmp(x->run.path, y->run.path);
}

/* A result folder named alone stands for all its runs. */
static points read_points(const struct arguments *arguments)
{
    points all = {0};
    run_folders folders = {0};
    struct stat status;
    if (arguments->paths.count == 1 && stat(arguments->paths.rows[0], &status) == 0 &&
        S_ISDIR(status.st_mode))
        folders_find_runs(arguments->paths.rows[0], &folders);
    FOR_ROWS (folder, folders)
        add_point(&all, folder->path, &arguments->query);
    for (size_t i = 0; !folders.count && i < arguments->paths.count; i++)
        add_point(&all, arguments->paths.rows[i], &arguments->query);
    free(folders.rows);
    if (all.count < 2)
        fail(STATUS_USAGE, "scaling takes two runs or more, or a result folder that holds them");
    ARRAY_SORT(all, by_ranks);
    return all;
}

/* By how much a time should fall from the base to this point. */
static double ideal_gain(const struct point *base, const struct point *point, bool weak)
{
    return weak ? 1 : point->ranks / base->ranks;
}

static void fill_runs(struct sheet *sheet, const points *all, bool weak)
{
    static const struct column columns[] = {
        {"run", PLAIN, NOT_IN_TEXT},
        {"ranks"},
        {"collected_max_s", SECONDS},
        {"elapsed_max_s", SECONDS, NOT_IN_TEXT},
        {"speedup", RATIO},
        {"efficiency", RATIO},
        {"computation_scaling", RATIO, NOT_IN_TEXT},
        {"parallel_efficiency", RATIO, NOT_IN_TEXT},
        {"load_balance", RATIO},
        {"communication_efficiency", RATIO},
        {"serialisation_efficiency", RATIO, NOT_IN_TEXT},
        {"transfer_efficiency", RATIO, NOT_IN_TEXT},
    };
    SHEET_BEGIN(sheet, columns);
    const struct point *base = all->rows[0];
    FOR_ROWS (at, *all) {
        const struct point *point = *at;
        double gain = ideal_gain(base, point, weak);
        SHEET_ADD(sheet, &(struct key){0}, 0, fact(point, "run"),
                  integer_value((uint64_t)point->ranks), real_value(point->seconds),
                  fact(point, "elapsed_max_s"),
                  ratio_value(base->seconds * point->ranks / base->ranks, point->seconds * gain),
                  ratio_value(base->seconds, point->seconds * gain),
                  ratio_value(number_of(fact(base, "useful_mean_s")),
                              number_of(fact(point, "useful_mean_s")) * gain),
                  fact(point, "parallel_efficiency"), fact(point, "load_balance"),
                  fact(point, "communication_efficiency"), fact(point, "serialisation_efficiency"),
                  fact(point, "transfer_efficiency"));
        FOR_ROWS (note, point->analysis.notes.list)
            notes_add(&sheet->table->notes, "%s: %s", point->run.path, *note);
    }
    notes_add(&sheet->table->notes,
              weak ? "Weak scaling: the work of each rank is taken to be the same in all runs."
                   : "Strong scaling: the whole work is taken to be the same in all runs; --weak "
                     "says otherwise.");
}

static double region_seconds(const struct point *point, const char *region)
{
    double seconds = 0;
    FOR_ROWS (row, point->regions->rows)
        if (table_text(point->regions, row, "region") == region)
            seconds += table_number(point->regions, row, "time_max_s");
    return seconds;
}

static void follow_region(struct sheet *sheet, struct notes *notes, const points *all,
                          const char *region, bool weak)
{
    const struct point *base = all->rows[0], *last_good = base;
    bool has_stalled = false;
    FOR_ROWS (at, *all) {
        double seconds = region_seconds(*at, region), first = region_seconds(base, region);
        struct value efficiency =
            value_if(first > 0, ratio_value(first, seconds * ideal_gain(base, *at, weak)));
        SHEET_ADD(sheet, &(struct key){0}, 0, text_value(region),
                  integer_value((uint64_t)(*at)->ranks), value_if(seconds > 0, real_value(seconds)),
                  efficiency);
        if (has_stalled || efficiency.type == VALUE_NULL)
            continue;
        has_stalled = efficiency.real < STALLED_BELOW && (*at)->ranks > base->ranks;
        if (has_stalled)
            notes_add(notes,
                      "Region %s stops scaling after %.0f rank%s: %s there, and %s on %.0f "
                      "(efficiency %.2f).",
                      region, last_good->ranks, plural((uint64_t)last_good->ranks),
                      format_duration(region_seconds(last_good, region)), format_duration(seconds),
                      (*at)->ranks, efficiency.real);
        last_good = *at;
    }
}

static void fill_regions(struct sheet *sheet, struct notes *notes, const points *all, bool weak)
{
    static const struct column columns[] = {
        {"region"}, {"ranks"}, {"time_max_s", SECONDS}, {"efficiency", RATIO}};
    SHEET_BEGIN(sheet, columns);
    const struct point *largest = all->rows[all->count - 1];
    FOR_ROWS (row, largest->regions->rows) {
        const char *region = table_text(largest->regions, row, "region");
        if (region != intern(WHOLE_PROGRAM) &&
            table_number(largest->regions, row, "time_max_s") >= MATTERS_FROM * largest->seconds)
            follow_region(sheet, notes, all, region, weak);
    }
}

int command_scaling(const struct arguments *arguments)
{
    points all = read_points(arguments);
    struct table runs = {0}, regions = {0};
    fill_runs(&(struct sheet){.query = &arguments->query, .table = &runs}, &all, arguments->weak);
    fill_regions(&(struct sheet){.query = &arguments->query, .table = &regions}, &runs.notes, &all,
                 arguments->weak);
    FILE *stream = output_file_open(arguments->output);
    if (arguments->format == FORMAT_HTML)
        page_write_comparison(stream, "scaling", fact(all.rows[0], "command").text, &runs,
                              &regions);
    else
        render(stream, &runs, arguments->format, 0);
    output_file_commit(stream);
    table_free(&runs);
    table_free(&regions);
    FOR_ROWS (point, all) {
        analysis_free(&(*point)->analysis);
        run_close(&(*point)->run);
        free(*point);
    }
    free(all.rows);
    return STATUS_DONE;
}
