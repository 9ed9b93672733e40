#include "reports/views/all_views.h"

#include <math.h>

#include "reports/waits/waits.h"

/* A rank that causes more than this share of a site's wait is named as the late one. */
#define SHARE_OF_ONE_LATE_RANK 0.75

static void add_row(struct sheet *sheet, const struct site_wait *site)
{
    const struct key *key = &site->key;
    struct blame late = site->most_blamed;
    SHEET_ADD(sheet, key, site->wait_ns, text_value(key->text[SITE_FUNCTION]),
              text_value(key->text[SITE_CALLER]), text_value(key->text[SITE_LOCATION]),
              seconds_value(site->time_ns), value_if(site->is_known, seconds_value(site->wait_ns)),
              value_if(site->is_known, seconds_value(site->time_ns - site->wait_ns)),
              value_if(late.ns > 0, integer_value(late.rank)),
              value_if(late.ns > 0, ratio_value(SMALLER(late.ns, site->wait_ns), site->wait_ns)),
              integer_value(site->waiting_rank), seconds_value((double)site->longest_ns),
              text_value(site_place(key)));
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"function"},
        {"caller"},
        {"location"},
        {"time_s", SECONDS, NOT_IN_TEXT},
        {"wait_s", SECONDS},
        {"transfer_s", SECONDS, NOT_IN_TEXT},
        {"late_rank"},
        {"late_share", RATIO},
        {"waiting_rank", PLAIN, NOT_IN_TEXT},
        {"time_max_s", SECONDS, NOT_IN_TEXT},
        {"place", PLAIN, PRIVATE},
    };
    SHEET_BEGIN(sheet, columns);
    struct notes *notes = &sheet->table->notes;
    bool has_all_ranks = sheet->coverage->ranks == sheet->coverage->ranks_expected;
    site_waits sites = waits_estimate(sheet->fold, has_all_ranks, notes);
    FOR_ROWS (site, sites) {
        add_row(sheet, site);
        if (!site->is_known)
            notes_add(notes,
                      "A collective's wait is n/a where no instance of it was kept by all its "
                      "ranks, or only one rank is selected.");
    }
    free(sites.rows);
    sheet_sort(sheet);
    notes_add(notes, "Waits are estimates, from a sample of each collective's calls "
                     "and from point-to-point calls of 5 us or more.");
}

static const char *name_late_rank(const struct table *waits, const struct row *row)
{
    double late = table_number(waits, row, "late_rank");
    double share = table_number(waits, row, "late_share");
    if (share > SHARE_OF_ONE_LATE_RANK)
        return intern_format("for rank %.0f", late);
    return intern_format("where the late rank changes from step to step (rank %.0f causes %.0f%%)",
                         late, 100 * share);
}

/* Waiting that uneven totals do not explain: ranks are late in turn, or work one after another. No
 * fix can make the run shorter than its busiest rank's own work. */
static void find(const struct finder *finder)
{
    const struct table *summary = sheet_part(finder->sheet, &summary_view);
    const struct table *waits = sheet_part(finder->sheet, &waits_view);
    double mean_wait = table_sum(waits, "wait_s") / finder->ranks;
    double saving = fmin(mean_wait - finder->imbalance,
                         finder->span - table_first_number(summary, "useful_max_s"));
    if (!waits->rows.count || saving < ROUGH_MARGIN * finder_threshold(finder))
        return;
    const struct row *longest = waits->rows.rows;
    const char *evidence =
        intern_format("Ranks wait %s each for a late rank, most of all in %s at %s, %s.",
                      format_duration(mean_wait), table_text(waits, longest, "function"),
                      table_text(waits, longest, "place"), name_late_rank(waits, longest));
    finder_add(finder,
               (struct finding){.kind = "wait",
                                .saving = saving,
                                .evidence = evidence,
                                .fix = "Evening out each step, or working while messages travel,"});
}

const struct view waits_view = {
    .name = "waits",
    .help = "time spent waiting for a late rank, and which rank that was",
    .sections = {.blocked = true, .instances = true},
    .statistic_count = WAITS_STATISTICS,
    .add = waits_add_evidence,
    .finish = finish,
    .findings = {.find = find, .needs = VIEW_CHOICES({&waits_view})},
    .page =
        PAGE_PARTS({.name = "waits", .scopes = OF_JOB | OF_REGION, .rows_max = USUAL_PAGE_ROWS}),
};
