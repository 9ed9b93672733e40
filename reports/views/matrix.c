#include "reports/views/all_views.h"

enum { MESSAGES, VOLUME, STATISTICS };
enum { FROM, TO };

static void add(struct fold *fold, struct profile *profile)
{
    uint64_t bin = profile->query->by == BY_RANK_BIN ? query_ranks_in_bin(profile->query) : 1;
    FOR_ROWS (peer, profile->record->peers) {
        const struct site_row *site = &profile->record->sites.rows[peer->site];
        if (!profile->regions.rows[site->region].selected)
            continue;
        /* A bin goes by its first rank. */
        struct key key = {.number = {[FROM] = peer->from / bin * bin, [TO] = peer->to / bin * bin}};
        struct fold_row *row = fold_row(fold, profile, NULL, key);
        fold_add(row, MESSAGES, peer->messages);
        fold_add(row, VOLUME, peer->bytes);
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {{"from"}, {"to"}, {"messages"}, {"bytes", BYTES}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, VOLUME), integer_value(row->key.number[FROM]),
                  integer_value(row->key.number[TO]), total_value(row, MESSAGES),
                  total_value(row, VOLUME));
}

enum { MATRIX_CELLS = RANK_BINS * RANK_BINS };

const struct view matrix_view = {
    .name = "matrix",
    .help = "point-to-point and one-sided traffic between ranks",
    .sections = {.peers = true},
    .statistic_count = STATISTICS,
    .add = add,
    .finish = finish,
    .page = PAGE_PARTS({.name = "matrix",
                        .scopes = OF_JOB | OF_REGION,
                        .rows_max = MATRIX_CELLS,
                        .by = BY_RANK_BIN}),
};
