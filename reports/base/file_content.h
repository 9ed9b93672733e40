/* What a file holds, judged by its beginning, so that an output can tell an earlier one of its kind
 * from a result or a user's file under any name and on any file system. */
#ifndef HPCPROF_REPORTS_FILE_CONTENT_H
#define HPCPROF_REPORTS_FILE_CONTENT_H

#include "src/common/base.h"

#define PAGE_START "<!DOCTYPE html>\n<!-- Written by hpcreport. -->\n"
#define PERFETTO_START "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["

enum content {
    CONTENT_FOREIGN, /* or unreadable */
    CONTENT_RANK_RESULT,
    CONTENT_MERGED,
    CONTENT_PAGE,
    CONTENT_TABLE, /* as text, CSV or JSON */
    CONTENT_FOLDED,
    CONTENT_PERFETTO,
};

enum content file_content(const char *path);

/* Such as "a merged result". */
const char *content_name(enum content content);

/* Whether their first lines have the same words, apart from numbers. */
bool files_start_alike(const char *path, const char *other_path);

#endif
