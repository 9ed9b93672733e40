/* How a view's table appears on the page. It is only data: html/report.c hands it to the script. */
#ifndef HPCPROF_REPORTS_PAGE_PART_H
#define HPCPROF_REPORTS_PAGE_PART_H

#include "reports/table/table.h"

/* The page can be narrowed to a region or to a rank. A part that has no table of its own for such a
 * scope goes on showing the job's. */
enum scope { OF_JOB = 1, OF_REGION = 2, OF_RANK = 4, OF_ANY = OF_JOB | OF_REGION | OF_RANK };

/* Enough for a table in which only the heaviest rows matter. */
enum { USUAL_PAGE_ROWS = 200 };

/* A bar beside a column's numbers, in the colour of useful time or in that of lost time. */
enum bar_colour { NO_BAR, BAR_OF_WORK, BAR_OF_WAIT };

struct page_column {
    const char *name, *title;
    enum bar_colour bar;
};

struct page_part {
    /* The table. */
    const char *name; /* in the page's data */
    int by;           /* an enum breakdown */
    unsigned scopes;
    size_t rows_max;      /* the heaviest are kept; 0 for all. A narrowed table gets fewer */
    const char *left_out; /* a column that is too large to store, or NULL */
    size_t (*count_leading_rows)(const struct table *table); /* if set, only those are kept */

    /* Its drawing. A part without a section is drawn by code of its own, in html/assets/. */
    const char *section;               /* its title; parts with the same one share the section */
    const char *lead;                  /* a sentence under that title, or NULL */
    const char *title;                 /* of the part within its section, or NULL */
    const struct page_column *columns; /* ends with a NULL name; NULL for all */
    const char *if_empty;              /* said in place of a table without rows or notes */
    bool is_hidden_if_empty, hides_notes;
};

/* A list that ends with a NULL name. */
#define PAGE_PARTS(...) ((const struct page_part[]){__VA_ARGS__, {0}})

#endif
