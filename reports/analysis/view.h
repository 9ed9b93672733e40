/* A view is a fold over ranks' records that yields a table. Its descriptor is all that the rest of
 * hpcreport knows of it: the command line, the findings and the page each go through the list in
 * views/all_views.h. Only `name`, `add` and `finish` are needed; views/matrix.c is a small example.
 *
 * A view is given one record for each rank. It gets those of the rank's children, and of its other
 * processes, only with TAKES_CHILDREN. The note "Other processes ran too" in coverage.c names the
 * views that have this option, so add yours to that sentence if you set it. */
#ifndef HPCPROF_REPORTS_VIEW_H
#define HPCPROF_REPORTS_VIEW_H

#include "reports/analysis/finder.h"
#include "reports/analysis/page_part.h"
#include "reports/analysis/sheet.h"

enum view_option {
    /* The options that it accepts, beyond those of every view. */
    TAKES_PER_THREAD = 1 << 0,
    TAKES_BY_SITE = 1 << BY_SITE,
    TAKES_BY_SIZE = 1 << BY_SIZE,
    TAKES_BY_LINE = 1 << BY_LINE,
    TAKES_CALLERS = 1 << BY_CALLER,
    TAKES_WINDOW = 1 << 8,    /* --from and --to */
    WHOLE_JOB_ONLY = 1 << 9,  /* it refuses --per-rank */
    OF_WHOLE_RANKS = 1 << 10, /* --region has no effect, and a note says so */

    /* The records that it is given. */
    COMPARES_RANKS = 1 << 11,  /* and so sees an incomplete run cut to a common end */
    ALSO_BY_PROGRAM = 1 << 12, /* in a job of several executables, each adds rows of its own */
    TAKES_CHILDREN = 1 << 13,  /* `add` is also called for each of the rank's other processes */

    /* Where it is not to be seen. */
    NOT_A_COMMAND = 1 << 14,
    NOT_ON_PAGE = 1 << 15,
};

struct view {
    const char *name, *help;
    unsigned options;

    /* Reading: `add` is called for each rank, on any thread, and may change only the fold. */
    struct section_set sections; /* of a record, beyond PROFILE_SECTIONS */
    size_t statistic_count;      /* in each row of the fold */
    void (*add)(struct fold *fold, struct profile *profile);

    /* Afterwards: `finish` turns the fold into the table. It may read the tables of the views that
     * `name_parts` has added to `parts`, which are made in the same pass. */
    void (*name_parts)(const struct query *query, view_choices *parts);
    void (*finish)(struct sheet *sheet);

    /* What it adds to the findings, from the tables of the summary and of the views in `needs`. */
    struct {
        void (*find)(const struct finder *finder);
        const struct view_choice *needs; /* made by VIEW_CHOICES() */
    } findings;

    /* Made by PAGE_PARTS(). Without any, the table gets a section of its own when it has rows. */
    const struct page_part *page;
};

/* A list that ends with a NULL view. */
#define VIEW_CHOICES(...) ((const struct view_choice[]){__VA_ARGS__, {0}})

#endif
