/* A file that appears whole or not at all, and replaces only an empty file or an earlier output of
 * its kind, whose permissions it keeps. Symbolic links are followed; devices, pipes and open
 * descriptors are written to. One at a time; a failure or a refusal ends hpcreport. */
#ifndef HPCPROF_REPORTS_OUTPUT_FILE_H
#define HPCPROF_REPORTS_OUTPUT_FILE_H

#include <stdio.h>
#include <sys/types.h>

#include "reports/base/file_content.h"

/* Refuses, before any work is done, what output_file_commit() is sure to refuse. */
void output_file_check(const char *path, enum content content);

/* For a page or a merged file: whether there is nothing at the path that it may not replace. */
bool output_file_may_write(const char *path, enum content content);

/* From now on, new files give the group and others no permission that `mode` does not. */
void output_file_restrict(mode_t mode);

/* Standard output for NULL or "-". */
FILE *output_file_open(const char *path);

/* Where the content is until it is committed. */
const char *output_file_draft(void);

void output_file_commit(FILE *stream);

#endif
