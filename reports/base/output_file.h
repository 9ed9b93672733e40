/* A file that appears whole or not at all. One at a time; a failure ends hpcreport. */
#ifndef HPCPROF_REPORTS_OUTPUT_FILE_H
#define HPCPROF_REPORTS_OUTPUT_FILE_H

#include <stdio.h>

/* Standard output for NULL or "-". */
FILE *output_file_open(const char *path);

/* Where the content is until it is committed. */
const char *output_file_draft(void);

void output_file_commit(FILE *stream);

#endif
