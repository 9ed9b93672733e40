#include "reports/views/view.h"

enum { MESSAGES, VOLUME, STATISTICS };

static void add(struct fold *fold, struct profile *profile)
{
    uint64_t bin = profile->query->by == BY_RANK_BIN ? query_ranks_in_bin(profile->query) : 1;
    FOR_ROWS (peer, profile->record->peers) {
        const struct site_row *site = &profile->record->sites.rows[peer->site];
        if (!profile->regions.rows[site->region].selected)
            continue;
        struct fold_row *row =
            fold_row(fold, profile, NULL,
                     (struct key){.number = {peer->from / bin * bin, peer->to / bin * bin}});
        fold_add(row, MESSAGES, peer->messages);
        fold_add(row, VOLUME, peer->bytes);
    }
}

static void finish(struct sheet *sheet)
{
    static const struct column columns[] = {{"from"}, {"to"}, {"messages"}, {"bytes", BYTES}};
    SHEET_BEGIN(sheet, columns);
    FOR_FOLD (row, sheet->fold, 0)
        SHEET_ADD(sheet, &row->key, sum_of(row, VOLUME), integer_value(row->key.number[0]),
                  integer_value(row->key.number[1]), total_value(row, MESSAGES),
                  total_value(row, VOLUME));
}

const struct view matrix_view = {
    "matrix",   "point-to-point and one-sided traffic between ranks",
    0,          {.peers = true},
    STATISTICS, add,
    finish,
};
