/* Gives each function of a binary a name of its own. One without a namesake has its short name;
 * others add the least that tells them apart:
 *
 *     solve(int)    setup (mesh.c)    helper (in flow::step)    operator() (main.cpp:35)
 *
 * All of the binary's functions take part, whether or not they ran, so a name depends on neither
 * the run nor the order in which it is read. */
#ifndef HPCPROF_REPORTS_NAMESAKES_H
#define HPCPROF_REPORTS_NAMESAKES_H

#include "reports/base/map.h"

/* A function as one source describes it; several of these may prove to be one. Texts are interned.
 */
struct function {
    const char *base; /* of its symbol, or else its name in the source */
    bool is_external; /* its signature alone says which it is */
    const char *scope;
    uint64_t line, column;
    uint64_t copy; /* differs between functions that are alike in all else */
    const char *file;
    const char *(*find_file)(const struct function *); /* if `file` is dear to work out */

    /* An OpenMP body takes its parent's name, and is not added to the namesakes. */
    bool is_outlined;
    struct function *parent;

    const char *short_name, *name;
    struct function *earlier_namesake;
};

struct namesakes {
    struct map groups;
};

void namesakes_init(struct namesakes *namesakes);
void namesakes_add(struct namesakes *namesakes, struct function *function);

/* Only once all have been added. */
const char *namesakes_name(struct namesakes *namesakes, struct function *function);

/* NULL if it is not known. */
const char *function_file(struct function *function);

#endif
