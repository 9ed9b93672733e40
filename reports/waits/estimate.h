/* The estimate while it is being made. */
#ifndef HPCPROF_REPORTS_ESTIMATE_H
#define HPCPROF_REPORTS_ESTIMATE_H

#include "reports/waits/causes.h"

typedef ARRAY_OF(struct blame) blames;

/* A call site's totals, and who has caused its wait. A rank may be blamed more than once. */
struct account {
    struct key key;
    double time_ns, wait_ns;
    bool is_known;
    uint64_t longest_ns, waiting_rank;
    blames blames;
};

struct estimate {
    const struct fold *fold;
    bool has_all_ranks;
    struct notes *notes;
    struct causes causes;
    struct map accounts;
};

/* The key of the row's call site, whatever its kind. */
struct key waits_site_of(const struct fold_row *row);

/* That site's account. */
struct account *waits_account(struct estimate *estimate, const struct fold_row *row);

/* Adds the TIME of a row of KIND_MESSAGES or KIND_COLLECTIVES. */
void waits_add_time(struct account *account, const struct fold_row *row);

/* Each fills in the accounts of its sites; the first must come first. */
void waits_for_messages(struct estimate *estimate);
void waits_in_collectives(struct estimate *estimate);

#endif
