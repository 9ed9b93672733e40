/* Derived metrics as data. The runtime chooses events from their formulas; hpcreport evaluates
 * them. A formula is words between spaces: numbers, + - * / ( ), event names, and
 *   elapsed   the region's time in seconds, averaged over ranks
 *   working   CPU seconds of all threads, less those spent spinning in MPI or OpenMP
 *   cores     the cores that the ranks may run on */
#ifndef HPCPROF_COMMON_METRICS_H
#define HPCPROF_COMMON_METRICS_H

#include "src/common/base.h"

enum { FORMULAS_MAX = 4, METRIC_WORD_MAX = 128 };

struct metric {
    const char *name, *group, *unit, *explanation;
    const char *formulas[FORMULAS_MAX + 1]; /* the first whose events the CPU has is used */
    bool is_estimate;                       /* even from exact counts */
};

/* The most useful first; ends with a NULL name. */
extern const struct metric metrics[];

/* Copies the formula's next word and moves past it. False at the end. */
bool metric_next_word(const char **formula, char word[METRIC_WORD_MAX]);

/* Likewise for the next word that is a PAPI event. */
bool metric_next_event(const char **formula, char word[METRIC_WORD_MAX]);

/* Whether `name` is the metric's group, its own name, or "all". */
bool metric_is_in(const struct metric *metric, const char *name);

#endif
