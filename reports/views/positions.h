/* Where each unfinished rank was last seen: what the ranks, status and outcome views share. */
#ifndef HPCPROF_REPORTS_POSITIONS_H
#define HPCPROF_REPORTS_POSITIONS_H

#include "reports/analysis/sheet.h"

/* One row for each such rank. Its key is that of a call site, with the region in place of the file.
 */
enum { KIND_POSITION };
enum { POSITION_REGION = SITE_FILE };
enum { POSITION_DURATION, POSITION_STATE };

void positions_add(struct fold *fold, struct profile *profile);

enum rank_state { RUNNING, PAUSED, KILLED, ABORTED, FINALIZED };

enum rank_state positions_state(const struct key *position);

/* The part of a position that many ranks may share: call site, region, state and direction. */
struct key positions_place(const struct key *position);

/* What a rank's call waits for, with the values of struct position_row. */
struct awaited_message {
    uint64_t direction, peer, tag;
};

struct awaited_message positions_message(const struct key *position);

/* For the columns of these names. */
struct value positions_direction_value(uint64_t direction);
struct value positions_peer_or_tag_value(uint64_t stored);

/* Adds a note if the peer and tag of any position are a guess. */
void positions_add_doubt(struct sheet *sheet);

#endif
