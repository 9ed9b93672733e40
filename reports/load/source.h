/* Reads records out of files, one at a time, reusing its memory. Each thread has its own. */
#ifndef HPCPROF_REPORTS_SOURCE_H
#define HPCPROF_REPORTS_SOURCE_H

#include "reports/base/memory.h"
#include "src/format/reader.h"

struct source {
    const char *path;
    int descriptor;
    uint64_t file_size;
    unsigned mode;
    ARRAY_OF(char) bytes; /* of the file, from `bytes_at` on */
    uint64_t bytes_at;
    struct reader *reader;

    /* The record last read. */
    const char *encoded;
    size_t encoded_size;
    struct record record;
    ARRAY_OF(char) command, options; /* its own, masked */
};

extern const char source_missing[];

/* These return NULL, or a phrase that completes "the file ...". `path` is interned. */
const char *source_open(struct source *source, const char *path, enum file_kind *kind);
const char *source_read(struct source *source, uint64_t offset, struct section_set sections);

/* For a process's record: the first release stored command lines as they were typed. */
void source_mask_secrets(struct source *source);

void source_close(struct source *source);

#endif
