/* hpcreport's command line. */
#ifndef HPCPROF_REPORTS_ARGUMENTS_H
#define HPCPROF_REPORTS_ARGUMENTS_H

#include "reports/fold/query.h"
#include "src/common/options.h"

struct arguments {
    ARRAY_OF(char *) paths;
    struct query query;
    const char *ranks, *output, *search_folders;
    int format;
    long top;
    double fail_above_percent; /* negative for none */
    bool has_breakdown;        /* --by was given, if only as the default */
    bool callers, weak, remove_rank_files, help;
};

extern const struct option_spec report_options[];

/* `accepted` lists the options of this command, each between spaces, and its formats as
 * format=NAME. Ends hpcreport if the words are wrong. */
void arguments_parse(struct arguments *arguments, const char *command, const char *accepted,
                     char **words);

#endif
