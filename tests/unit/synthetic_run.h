/* Runs that are made up row by row, so that the truth is known. They are written to files and read
 * back, so a test sees what hpcreport would. */
#ifndef HPCPROF_TESTS_SYNTHETIC_RUN_H
#define HPCPROF_TESTS_SYNTHETIC_RUN_H

#include "reports/analysis/analysis.h"
#include "reports/views/all_views.h"
#include "tests/unit/unit.h"

#define MS UINT64_C(1000000)
#define US UINT64_C(1000)

enum { JOB_RANKS_MAX = 16, PROGRAM_MODULE = 1 };

struct job {
    uint64_t ranks;
    struct record records[JOB_RANKS_MAX];
    struct record host; /* its topology, if it has rows */
    struct query query;

    /* Set by job_table(). */
    struct run run;
    struct analysis analysis;
};

/* Each rank has one thread, whose root region lasts for the span. There is one job at a time: the
 * next ends this one, as does job_end(), which suits cmocka as a group's teardown. */
struct job *job_begin(uint64_t ranks, uint64_t span_ns);
int job_end(void **state);

/* Writes the job, and runs one view on it. */
const struct table *job_table(struct job *job, struct view_choice choice);

/* Appends a row, given by designated initialisers, to a table of a record; yields its position. */
#define ADD_ROW(table, ...)                                                      \
    ((table).rows = job_grow((table).rows, (table).count, sizeof *(table).rows), \
     (table).rows[(table).count] = (__typeof__(*(table).rows)){__VA_ARGS__}, (table).count++)
void *job_grow(void *rows, size_t count, size_t row_size);

/* The offset in PROGRAM_MODULE of this function at this line of solver.c; 0 stands for no line. */
uint64_t job_address(enum address_kind kind, const char *function, uint64_t line);

/* These return the new row's position. A site is called from step(), in the root region. */
uint64_t add_site(struct record *record, const char *function, uint64_t line);
uint64_t add_region(struct record *record, const char *name, uint64_t ns);

/* Samples in a function, called from the frame `caller`; or in a label, such as KERNEL_LABEL. */
#define NO_CALLER UINT64_MAX
uint64_t add_function(struct record *record, uint64_t caller, const char *name, uint64_t self_ns);
uint64_t add_label(struct record *record, const char *label, uint64_t self_ns);

/* What one rank does in one instance of a collective. */
struct visit {
    uint64_t work_ns, blocked_ns;
    bool is_in_sample, is_extreme; /* with neither, only the site's totals have it */
    bool is_unsynchronised;
};

/* All of a site's calls of a collective of the whole job. */
void add_collective(struct record *record, const char *function, uint64_t line,
                    const struct visit *visits, size_t count);

struct messages {
    const char *function;
    uint64_t line, peer;
    uint64_t calls, bytes_each, ns_each;
    bool is_sending;
};

void add_messages(struct record *record, struct messages messages);

#define assert_near(value, truth) check_near(value, truth, __FILE__, __LINE__)
void check_near(double value, double truth, const char *file, int line);

#define assert_says(text, phrase) check_says(text, phrase, __FILE__, __LINE__)
void check_says(const char *text, const char *phrase, const char *file, int line);

#endif
