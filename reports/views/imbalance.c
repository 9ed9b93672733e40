#include <math.h>

#include "reports/views/all_views.h"
#include "reports/views/slowest.h"

enum { USEFUL, MPI_UNKNOWN, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    for (size_t i = 0; i < profile->regions.count; i++) {
        const struct profile_region *region = &profile->regions.rows[i];
        const struct region_row *stored = &profile->record->regions.rows[i];
        /* The whole program's row follows the definition of load balance. */
        if (!region_is_shown(profile, i) ||
            (stored->kind == REGION_ROOT && !region->thread->is_main))
            continue;
        struct fold_row *row = fold_row(fold, profile, NULL, region_key(region));
        fold_add(row, USEFUL, difference(stored->time_ns, region->mpi_ns));
        fold_count_if(row, MPI_UNKNOWN, !profile_measured_mpi(profile));
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"region"},
        {"name", PLAIN, NOT_IN_TEXT},
        {"useful_mean_s", SECONDS},
        {"useful_max_s", SECONDS},
        {"slowest_rank"},
        {"load_balance", RATIO},
        {"lost_mean_s", SECONDS},
    };
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0) {
        /* A rank that never enters a region does none of its work. */
        double mean = sum_of(row, USEFUL) / (double)sheet_ranks_able(sheet, row),
               max = max_of(row, USEFUL);
        bool known = !sum_of(row, MPI_UNKNOWN);
        double weight = sheet->query->per_rank ? max : max - mean;
        SHEET_ADD(sheet, &row->key, row->key.text[TREE_PARENT] ? weight : INFINITY,
                  text_value(row->key.text[TREE_PATH]), text_value(row->key.text[TREE_NAME]),
                  value_if(known, seconds_value(mean)), value_if(known, seconds_value(max)),
                  value_if(known && max > 0, integer_value(row->statistics[USEFUL].max_rank)),
                  value_if(known, ratio_value(mean, max)),
                  value_if(known, seconds_value(max - mean)));
    }
    sheet_sort(sheet);
}

/* The longest wait is mentioned if it is this share of the imbalance, and is put down to the
 * slowest rank if that caused this share of it. */
#define WAIT_WORTH_MENTIONING 0.2
#define SHARE_THAT_BLAMES 0.25

/* A sentence and a space, or nothing. */
static const char *describe_longest_wait(const struct finder *finder, double slowest)
{
    const struct table *waits = sheet_part(finder->sheet, &waits_view);
    double wait = table_first_number(waits, "wait_s"), mean_wait = wait / finder->ranks;
    if (mean_wait < WAIT_WORTH_MENTIONING * finder->imbalance)
        return "";
    const struct row *row = waits->rows.rows;
    const char *where = intern_format("in %s at %s", table_text(waits, row, "function"),
                                      table_text(waits, row, "place"));
    double waiting_rank = table_number(waits, row, "waiting_rank");
    bool is_for_slowest = table_number(waits, row, "late_rank") == slowest &&
                          table_number(waits, row, "late_share") >= SHARE_THAT_BLAMES &&
                          waiting_rank != slowest;
    if (!is_for_slowest)
        return intern_format("Ranks wait %s on average for busier ones, %s. ",
                             format_duration(mean_wait), where);
    /* That rank's time is taken to divide into wait and transfer as the site's does. */
    double its_wait =
        table_number(waits, row, "time_max_s") * wait / table_number(waits, row, "time_s");
    return intern_format("Rank %.0f waits %s for rank %.0f, %s. ", waiting_rank,
                         format_duration(its_wait), slowest, where);
}

/* The runs of --repeat stand as ranks, but do not wait for each other. */
static void find(const struct finder *finder)
{
    if (finder->sheet->coverage->is_repeated || finder->ranks < 2 ||
        finder->imbalance < finder_threshold(finder))
        return;
    double slowest = table_first_number(sheet_part(finder->sheet, &summary_view), "slowest_rank");
    const char *evidence = intern_format("%s%s", describe_longest_wait(finder, slowest),
                                         explain_slowest_rank(finder, (uint64_t)slowest));
    finder_add(finder, (struct finding){.kind = "imbalance",
                                        .saving = finder->imbalance,
                                        .evidence = evidence,
                                        .fix = "Even work"});
}

const struct view imbalance_view = {
    .name = "imbalance",
    .help = "how evenly each region's work is spread over the ranks",
    .options = TAKES_WINDOW | COMPARES_RANKS,
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .findings = {.find = find,
                 .needs = VIEW_CHOICES({&imbalance_view}, {&waits_view}, {&hotspots_view},
                                       {&effort_view})},
    .page = PAGE_PARTS({.name = "imbalance", .scopes = OF_JOB, .rows_max = 1600}),
};
