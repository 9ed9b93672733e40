/* Writes a run's records, unchanged, into one file, while an analysis reads them. Each record's
 * place is fixed beforehand, so that all threads and members of a team can write at once. */
#ifndef HPCPROF_REPORTS_MERGED_FILE_H
#define HPCPROF_REPORTS_MERGED_FILE_H

#include <stdio.h>

#include "reports/analysis/analysis.h"

struct merged_file {
    const char *path;
    struct run *run;
    FILE *stream; /* on the team's first member */
    int descriptor;
    uint64_t end;
    uint64_t records;   /* once it is committed */
    bool job_had_ended; /* before any record was copied */
};

/* The whole team calls it, before analysis_run(). A failure in either ends hpcreport. */
void merged_file_begin(struct merged_file *file, const char *path, struct analysis *analysis);
void merged_file_commit(struct merged_file *file);

#endif
