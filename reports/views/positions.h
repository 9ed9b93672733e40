/* Where each unfinished rank was last seen: what the ranks and status views share. */
#ifndef HPCPROF_REPORTS_POSITIONS_H
#define HPCPROF_REPORTS_POSITIONS_H

#include "reports/analysis/sheet.h"

/* One row for each such rank. Its key is that of a call site, with the region in place of the file.
 */
enum { KIND_POSITION };
enum { POSITION_REGION = SITE_FILE };
enum { POSITION_DURATION, POSITION_STATE };

void positions_add(struct fold *fold, struct profile *profile);

/* What a rank's call waits for, with the values of struct position_row. */
struct awaited_message {
    uint64_t direction, peer, tag;
};

struct awaited_message positions_message(const struct key *position);

/* For the columns of these names. */
struct value positions_direction_value(uint64_t direction);
struct value positions_peer_or_tag_value(uint64_t stored);

/* A sentence for each group of ranks that are in the same place. */
void positions_add_notes(struct sheet *sheet);

#endif
